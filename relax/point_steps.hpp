// The step x + tau W (b - A x) with a diagonal W, as kernels.
#pragma once

#include "relax/row_weights.hpp"

namespace cairn {

// The step from x = 0, in a form that the kernel which forms b can take on the way. With an empty x it does
// nothing.
template <class T>
struct FirstStep {
  Span<const Weight<PartOf<T>>> W;
  PartOf<T> tau = 0;
  Span<T> x;

  Offset bytes() const { return W.bytes() + W.size * Offset{sizeof(T)}; }
  CAIRN_HD PartOf<T> factor(Offset i) const { return x.empty() ? 0 : tau * W[i].value(); }
  CAIRN_HD void take(Offset i, PartOf<T> factor, T b) const {
    if (!x.empty()) x[i] = factor * b;
  }
};

// The same as a pass of its own.
template <class T>
struct FirstPointStep {
  FirstStep<T> step;
  Span<const T> b;

  Work work() const { return {step.W.size, step.bytes() + step.W.size * Offset{sizeof(T)}}; }
  CAIRN_HD T load(Offset i) const { return step.factor(i) * b[i]; }
  CAIRN_HD void operator()(Offset i, T value) const { step.x[i] = value; }
};

// An epilogue of the product with A.
template <class T>
struct PointStep {
  static constexpr Offset bytes = 2 * sizeof(T) + sizeof(Weight<PartOf<T>>);
  Span<const Weight<PartOf<T>>> W;
  Span<const T> b;
  Span<const T> x;
  PartOf<T> tau;
  Span<T> next;

  struct Row {
    PartOf<T> w;
    T b;
  };
  CAIRN_HD Row load(Index i) const { return {W[i].value(), b[i]}; }
  CAIRN_HD T stepped(Index i, const Row& row, T product) const {
    return x[i] + tau * row.w * (row.b - product);
  }
  CAIRN_HD T operator()(Index i, const Row& row, T product) const {
    return next[i] = stepped(i, row, product);
  }
};

}  // namespace cairn
