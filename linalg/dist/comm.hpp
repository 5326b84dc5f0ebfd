// A communicator on which a failure of one rank is thrown on all.
//
// Each collective below begins with a checkpoint: a small reduction in which a rank that has failed
// says so. Such a rank gets there from the handler in `collectively`, and the others from whatever
// collective they reach next, so nobody is left waiting.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cairn/error.hpp"
#include "linalg/exec/ledger.hpp"
#include "linalg/exec/types.hpp"

namespace cairn {

class Comm {
 public:
  // Duplicates `comm`. With a ledger, messages and reductions are booked to it.
  explicit Comm(MPI_Comm comm, Ledger* ledger = nullptr);
  Comm(const Comm&) = delete;
  Comm& operator=(const Comm&) = delete;
  ~Comm();

  MPI_Comm handle() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // Whether MPI is handed device memory, or copies of it in pinned host memory.
  bool gpu_aware = false;

  // Runs `work` on every rank. If it throws on any, all throw the Error of the lowest such rank.
  // Calls may nest. Inside, use raw MPI only straight after a checkpoint.
  void collectively(const std::function<void()>& work) const;
  void checkpoint() const;

  // Promises that no rank can fail while it lives, so that collectives skip their checkpoints.
  class [[nodiscard]] Steady {
   public:
    explicit Steady(const Comm& comm);
    Steady(const Steady&) = delete;
    Steady& operator=(const Steady&) = delete;
    ~Steady();

   private:
    const Comm& comm_;
  };

  // In place, over all ranks. T is double or std::int64_t.
  template <class T>
  void reduce(std::span<T> values, MPI_Op op) const;
  template <class T>
  T sum(T value) const {
    reduce(std::span(&value, 1), MPI_SUM);
    return value;
  }
  template <class T>
  T max(T value) const {
    reduce(std::span(&value, 1), MPI_MAX);
    return value;
  }
  bool any(bool value) const { return max(std::int64_t{value}) != 0; }
  // Every rank's value, in rank order.
  std::vector<std::int64_t> gather(std::int64_t value) const;
  // Every rank's text on rank 0; empty elsewhere.
  std::vector<std::string> gather_text(const std::string& text) const;

  // Sends each array to the rank that is its key and returns what others sent here, by sender. No
  // rank needs to know its senders, and there is no all-to-all.
  template <class T>
  std::map<int, std::vector<T>> deliver(const std::map<int, std::vector<T>>& outgoing) const {
    std::map<int, std::span<const std::byte>> parcels;
    for (const auto& [to, values] : outgoing) parcels[to] = std::as_bytes(std::span(values));
    std::map<int, std::vector<T>> incoming;
    deliver_bytes(parcels, [&](int from, Offset bytes) -> void* {
      incoming[from].resize(bytes / sizeof(T));
      return incoming[from].data();
    });
    return incoming;
  }

  // Starts a message of any length and adds its requests to `requests`. No checkpoint.
  void start_send(const void* data, Offset bytes, int to, std::vector<MPI_Request>& requests) const;
  void start_receive(void* data, Offset bytes, int from, std::vector<MPI_Request>& requests) const;

 private:
  void deliver_bytes(const std::map<int, std::span<const std::byte>>& outgoing,
                     const std::function<void*(int, Offset)>& room_for) const;
  void agree(const Error* mine) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  Ledger* ledger_;
  mutable int steady_ = 0;
};

// The ranks of a communicator that share this rank's node.
struct Node {
  int rank = 0;
  int size = 1;
};
Node node_of(const Comm& comm);

}  // namespace cairn
