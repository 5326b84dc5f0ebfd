// How arrays in an Exec's memory travel between ranks. Every call queues its work on the Exec, and the host
// waits only where the transport needs it to.
#pragma once

#include "linalg/dist/comm.hpp"

namespace cairn {

// Consecutive pieces of an array, one for each rank.
struct Route {
  std::vector<int> ranks;
  std::vector<Offset> starts{0};

  Offset size() const { return starts.back(); }
  void add(int rank, Offset count) {
    ranks.push_back(rank);
    starts.push_back(size() + count);
  }
};

// One exchange with neighbours. The routes count records of `record_bytes`.
struct Shipment {
  const Exec& exec;
  const Route& sent;
  const Route& received;
  Offset record_bytes;
  bool marked = false;  // The kernel that filled the outbox has marked the queue.
  // Work that a transport may do while the host would wait for the messages. It may allocate and throw, but
  // may not communicate.
  std::function<void()> meanwhile;

  Offset bytes_out() const { return sent.size() * record_bytes; }
  Offset bytes_in() const { return received.size() * record_bytes; }
  bool empty() const { return sent.size() + received.size() == 0; }
};

// One shipment is under way at a time: kernels fill the outbox, and `send` and then a `receive` follow. Work
// that is queued between those two overlaps the messages. It may not allocate.
class Transport {
 public:
  static constexpr int most_summands = 16;

  virtual ~Transport() = default;
  virtual const char* name() const = 0;

  // Only the first call for a shipment this large allocates, for both ways.
  virtual void* outbox(const Shipment& shipment) = 0;
  virtual void send(const Shipment& shipment) = 0;
  // What arrived, in memory that is near the kernels. It lasts until the next `send`.
  virtual const void* receive(const Shipment& shipment) = 0;
  virtual void receive_into(const Shipment& shipment, void* in) = 0;
  // Whether the host takes no part in it, so that it can go into a graph.
  virtual bool recordable(const Shipment& shipment) const = 0;

  // Where kernels leave numbers, and after `sum` find their sums over all ranks, with the bits of
  // Comm::reduce.
  virtual double* summands(const Exec& exec) = 0;
  virtual void sum(const Exec& exec, int count) = 0;
  virtual bool sums_recordable() const = 0;

  // Room for so many numbers that both the host and kernels reach. It lasts until the next call.
  virtual Span<Offset> notepad(const Exec& exec, Offset count) = 0;

  // After a rank has failed, all call the first, meet, and call the second.
  virtual void interrupt() {}
  virtual void resume() {}
  // After the host has waited for a graph: throws if another rank's failure has spoilt its results.
  virtual void check_answers() const {}

  template <class T>
  Span<T> outbox_of(const Shipment& shipment) {
    return {static_cast<T*>(outbox(shipment)), shipment.bytes_out() / Offset{sizeof(T)}};
  }
  template <class T>
  Span<const T> receive_as(const Shipment& shipment) {
    return {static_cast<const T*>(receive(shipment)), shipment.bytes_in() / Offset{sizeof(T)}};
  }
};

std::unique_ptr<Transport> make_mpi_transport(const Comm& comm);

// Sends the pieces of `out`, and receives those of `in`.
void exchange(const Exec& exec, const Comm& comm, const Route& sent, const void* out, const Route& received,
              void* in, Offset record_bytes);

// A copy to or from message memory. A kernel starts sooner than a GPU's copy engine does.
void copy_message(const Exec& exec, void* to, const void* from, Offset bytes);

}  // namespace cairn
