// Takes a caller's matrix into the space where the solver works.
#pragma once

#include "amg/solver/context.hpp"
#include "cairn/cairn.hpp"
#include "linalg/dist/assemble.hpp"

namespace cairn {

template <class T>
Buffer<T> copy_of(const Exec& from, Span<const T> values, const Exec& to) {
  Buffer<T> buffer(to, values.size);
  copy(from, values, to, buffer.span());
  return buffer;
}

class Intake {
 public:
  // Starts a setup or an update. With `keep_pattern`, the next update can be given values alone.
  void begin(bool update, bool keep_pattern);
  // Collective. A is in `from`. It may be taken again, into another space.
  DistMatrix take(Context& context, const Exec& from, const Matrix& A, const Exec& to);
  // The time spent copying since `begin`.
  double copy_seconds() const { return copy_seconds_; }

 private:
  double copy_seconds_ = 0;
};

}  // namespace cairn
