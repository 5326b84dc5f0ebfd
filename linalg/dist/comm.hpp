// A communicator on which a failure of one rank is thrown on all.
//
// A rank that fails raises an alarm from the handler in `collectively`. It interrupts the others in whatever
// exchange or collective they wait, so errors cost nothing until there is one. For that the collectives are
// made of messages. Their order is fixed by the ranks' numbers, so a sum does not depend on where ranks run.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cairn/error.hpp"
#include "linalg/dist/network.hpp"
#include "linalg/exec/exec.hpp"

namespace cairn {

class Transport;

class Comm {
 public:
  // Duplicates `comm`. With a ledger, messages and collectives are booked to it.
  explicit Comm(MPI_Comm comm, Ledger* ledger = nullptr);
  Comm(const Comm&) = delete;
  Comm& operator=(const Comm&) = delete;
  ~Comm();

  MPI_Comm handle() const { return network().handle(); }
  int rank() const { return rank_; }
  int size() const { return size_; }

  // The same ranks under the same numbers, of which only `members`, ascending, take part in collectives. It
  // costs no message, and lives as long as this Comm.
  const Comm& among(const std::vector<int>& members) const;
  int members() const { return members_.empty() ? size_ : static_cast<int>(members_.size()); }
  bool is_member() const { return position_ >= 0; }

  // Whether MPI is handed device memory, or copies of it in pinned host memory.
  bool gpu_aware = false;
  // What carries the arrays of `exec`. Until another is given, that is MPI.
  Transport& transport(const Exec& exec) const;
  void use_transport(const Exec& exec, std::unique_ptr<Transport> transport);

  // Runs `work` on every rank. If it throws on any, all throw the Error of the lowest such rank.
  // Calls may nest. Inside, use raw MPI only straight after a checkpoint.
  void collectively(const std::function<void()>& work) const;
  // Returns only if no rank has failed before it got here.
  void checkpoint() const;
  // For a rank that waits for something other than a message: whether another has failed, and the throw if
  // so.
  bool alarmed() const { return network().alarmed(whole_.epoch_); }
  void heed_alarm() const;

  // In place, over all ranks. T is double or std::int64_t, and `op` is MPI_SUM, MPI_MAX or MPI_MIN.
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
  // Every rank's value, in rank order; 0 for ranks that are not members.
  std::vector<std::int64_t> gather(std::int64_t value) const;
  // Every rank's text on rank 0; empty elsewhere.
  std::vector<std::string> gather_text(const std::string& text) const;

  // Tells each number to the rank that is its key, and returns what others told this one, by sender. No rank
  // needs to know its senders, and there is no all-to-all.
  std::map<int, Offset> tell(const std::map<int, Offset>& numbers) const;
  // The same for arrays.
  template <class T, class Allocator>
  std::map<int, std::vector<T, Allocator>> deliver(
      const std::map<int, std::vector<T, Allocator>>& outgoing) const {
    Round round;
    std::map<int, Offset> lengths;
    for (const auto& [to, values] : outgoing) {
      lengths[to] = std::ssize(values);
      round.sends.push_back({to, const_cast<T*>(values.data()), lengths[to] * Offset{sizeof(T)}});
    }
    std::map<int, std::vector<T, Allocator>> incoming;
    for (const auto& [from, length] : tell(lengths)) {
      incoming[from].resize(length);
      round.receives.push_back({from, incoming[from].data(), length * Offset{sizeof(T)}});
    }
    exchange(round);
    return incoming;
  }

  // Messages between ranks that expect them. Nothing may throw between `start` and `finish`.
  void start(const Round& round) const;
  void finish() const;
  void exchange(const Round& round) const {
    start(round);
    finish();
  }
  Node node() const;

 private:
  class Collective;

  Comm(const Comm& whole, std::vector<int> members);
  Network& network() const { return *whole_.network_; }
  // Ends every rank's work, and throws the Error of the lowest rank that has one.
  [[noreturn]] void fail(const Error* mine) const;

  const Comm& whole_;  // This, unless it has only some members. The whole holds the network, the epoch and
                       // the transports.
  std::unique_ptr<Network> network_;
  Ledger* ledger_;
  int rank_;
  int size_;
  std::vector<int> members_;  // Empty for all.
  int position_;              // Among the members, or -1.
  mutable Offset epoch_ = 0;
  mutable std::map<std::vector<int>, std::unique_ptr<Comm>> groups_;
  mutable std::array<std::unique_ptr<Transport>, 3> transports_;  // By back end.
};

inline Node node_of(const Comm& comm) { return comm.node(); }

}  // namespace cairn
