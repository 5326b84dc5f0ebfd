// Takes a caller's matrix into the space where the solver works.
#pragma once

#include <array>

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
  // What an update by values alone needs.
  struct Kept {
    Assembly assembly;
    std::array<Offset, 2>
        entries;  // As given, in the diagonal block or the whole rows, and in the other block.
    bool borrowed;
  };

  bool has_pattern_of(const Matrix& A) const;

  std::optional<Kept> kept_;
  bool update_ = false;
  bool keep_pattern_ = false;
  double copy_seconds_ = 0;
};

}  // namespace cairn
