// The plan that keeps a rank's ghosts in step with their owners. Every exchange is collective, except
// under Comm::Steady, where only neighbours take part.
#pragma once

#include <optional>

#include "linalg/dist/columns.hpp"
#include "linalg/dist/exchange.hpp"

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

// Vectors hold owned values and then ghosts. Their elements are integers or reals of up to 8 bytes.
class Halo {
 public:
  Halo(const Exec& exec, const Columns& columns);

  const Exec& exec() const { return exec_; }
  Index size() const { return owned_ + static_cast<Index>(ghosts_.size()); }
  bool silent() const { return ghosts_.size() + shared_.size() == 0; }
  // The owned points that are ghosts elsewhere, once for each rank that has them.
  Span<const Index> shared() const { return points_.view(); }

  // Copies owners' values to their ghosts, in one step or in two with other work between.
  template <class T>
  void update(Span<T> values) const {
    std::optional<Exchange> exchange = start_update(values);
    finish_update(exchange);
  }
  template <class T>
  std::optional<Exchange> start_update(Span<T> values) const;
  void finish_update(std::optional<Exchange>& exchange) const;

  // Merges ghosts' values into their owners', in the order of the ranks.
  template <class T>
  void accumulate(Span<T> values, Merge merge = Merge::sum) const;

  // Moves one record for each of shared() to the ghosts, or one for each ghost the other way.
  void send(Toward toward, const void* out, void* in, Offset record_bytes) const;
  GlobalRows send(Toward toward, const GlobalRows& rows) const;

 private:
  const Exec& exec_;
  const Comm& comm_;
  Index owned_;
  Route ghosts_;
  Route shared_;
  Buffer<Index> points_;
  mutable Buffer<double> packed_;
};

}  // namespace cairn
