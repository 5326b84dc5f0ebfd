// A matrix of small dense blocks, as the solve multiplies by it. Its kernels are compiled once for each block
// size, and not again for each epilogue.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn {

class BlockOperator {
 public:
  virtual ~BlockOperator() = default;

  // out = in + sign A x. An empty `in` stands for zero, and `in` may be `out`.
  virtual void multiply(Span<const float> x, Span<const float> in, float sign, Span<float> out) const = 0;
  virtual void multiply(Span<const double> x, Span<const double> in, double sign, Span<double> out) const = 0;

  // A x, for an epilogue that takes a pass of its own. It lasts until the next call. A must be square.
  template <class T>
  Span<const T> product(Span<const T> x) const {
    const Span<T> y{reinterpret_cast<T*>(room_.data()), room_.size()};
    multiply(x, Span<const T>(), T{1}, y);
    return y;
  }

 protected:
  mutable Buffer<double> room_;  // One number for each row.
};

}  // namespace cairn
