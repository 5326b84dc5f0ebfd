// The step x + tau W (b - A x) with a diagonal W, as kernels.
#pragma once

#include "relax/row_weights.hpp"

namespace cairn {

// From x = 0.
template <class T>
struct FirstPointStep {
  Span<const Weight<PartOf<T>>> W;
  Span<const T> b;
  PartOf<T> tau;
  Span<T> x;

  CAIRN_HD T load(Offset i) const { return tau * W[i].value() * b[i]; }
  CAIRN_HD void operator()(Offset i, T value) const { x[i] = value; }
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
