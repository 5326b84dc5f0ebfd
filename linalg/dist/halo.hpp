// The plan that keeps a rank's ghosts in step with their owners. Only neighbours take part in its exchanges.
#pragma once

#include <optional>

#include "linalg/dist/columns.hpp"
#include "linalg/dist/transport.hpp"
#include "linalg/sparse/groups.hpp"

namespace cairn {

// Rows on their way between ranks.
struct GlobalRows {
  Buffer<Offset> ptr;
  Buffer<Global> col;
  Buffer<double> val;
  int values_per_entry = 1;
};

enum class Toward { ghosts, owners };
enum class Merge { sum, largest };

// Vectors hold owned values and then ghosts. Their elements are integers or reals of up to 8 bytes, or
// batches, which can only be summed and go into no graph.
class Halo {
 public:
  // Collective.
  Halo(const Exec& exec, const Columns& columns);

  const Exec& exec() const { return exec_; }
  Index owned() const { return owned_; }
  Index size() const { return owned_ + static_cast<Index>(ghosts_.size()); }
  int neighbours() const { return static_cast<int>(larger(ghosts_.ranks.size(), shared_.ranks.size())); }
  // Whether the exchanges of vectors can go into a graph.
  bool recordable() const;
  // The owned points that are ghosts elsewhere, once for each rank that has them.
  Span<const Index> shared() const { return points_.view(); }
  // The positions in shared() by their points. The first call allocates.
  GroupsView sharers() const;

  // Copies owners' values to their ghosts.
  template <class T>
  void update(Span<T> values) const;
  // The same in two steps, with other work between. The second returns the ghosts' values without storing
  // them.
  template <class T>
  void start_update(Span<const T> values) const;
  template <class T>
  Span<const T> finish_update() const {
    return receive<T>(shipment(Toward::ghosts, sizeof(T)));
  }

  // Merges ghosts' values into their owners', in the order of the ranks.
  template <class T>
  void accumulate(Span<T> values, Merge merge = Merge::sum) const;
  // The same in steps: a kernel writes the ghosts' values, they are sent, and after other work
  // merge_shares in halo_kernels.hpp follows.
  template <class T>
  Span<T> shares() const {
    return outbox<T>(shipment(Toward::owners, sizeof(T)));
  }
  template <class T>
  void send_shares() const {
    send(shipment(Toward::owners, sizeof(T)));
  }

  // Moves one record for each of shared() to the ghosts, or one for each ghost the other way.
  void send(Toward toward, const void* out, void* in, Offset record_bytes) const;
  // The same for rows. Their columns travel in 32 bits if `largest_column`, alike on all ranks, allows.
  // `meanwhile` is that of the entries' Shipment.
  GlobalRows send(Toward toward, const GlobalRows& rows, Global largest_column = INT64_MAX,
                  const std::function<void()>& meanwhile = {}) const;

  // The same for records that a kernel writes into the outbox. See Transport.
  Shipment shipment(Toward toward, Offset record_bytes) const;
  template <class T>
  Span<T> outbox(const Shipment& shipment) const {
    return shipment.empty() ? Span<T>() : transport().outbox_of<T>(shipment);
  }
  void send(const Shipment& shipment) const;
  template <class T>
  Span<const T> receive(const Shipment& shipment) const {
    if (shipment.empty()) return {};
    const auto stage = exec_.ledger().open(Stage::halo);
    return transport().receive_as<T>(shipment);
  }
  Transport& transport() const { return comm_.transport(exec_); }

 private:
  const Exec& exec_;
  const Comm& comm_;
  Index owned_;
  Route ghosts_;
  Route shared_;
  Buffer<Index> points_;
  mutable std::optional<Buffer<GroupLink>> sharers_;
};

}  // namespace cairn
