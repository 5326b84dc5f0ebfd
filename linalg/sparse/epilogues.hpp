// What a product does with each row's result.
//
// An epilogue has `load(i)`, which reads what row i needs while the product is under way, and a call
// (i, loaded, product) that may reduce like any kernel. `bytes` is what it moves for each row.
#pragma once

#include "linalg/sparse/batch.hpp"

namespace cairn {

template <class T>
struct Store {
  static constexpr Offset bytes = sizeof(T);
  Span<T> y;

  CAIRN_HD static int load(Index /*i*/) { return 0; }
  CAIRN_HD void operator()(Index i, int /*loaded*/, T product) const { y[i] = product; }
};

// out = in + factor A x. `in` may be `out`.
template <class T>
struct AddProduct {
  static constexpr Offset bytes = 2 * sizeof(T);
  Span<const T> in;
  PartOf<T> factor;
  Span<T> out;

  CAIRN_HD T load(Index i) const { return in[i]; }
  CAIRN_HD void operator()(Index i, T loaded, T product) const { out[i] = loaded + factor * product; }
};

}  // namespace cairn
