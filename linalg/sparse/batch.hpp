// The values of several vectors at one point. A vector of these takes them all through one pass over a
// matrix.
#pragma once

#include "linalg/exec/types.hpp"

namespace cairn {

// Four floats are a GPU's widest load.
inline constexpr int batch_width = 4;

template <class S>
struct alignas(sizeof(float) * batch_width) BatchOf {
  S part[batch_width];

  BatchOf() = default;
  CAIRN_HD BatchOf(S all) : part{all, all, all, all} {}
  CAIRN_HD BatchOf(S a, S b, S c, S d) : part{a, b, c, d} {}
  template <class Other>
  CAIRN_HD explicit BatchOf(const BatchOf<Other>& other)
      : BatchOf(static_cast<S>(other.part[0]), static_cast<S>(other.part[1]), static_cast<S>(other.part[2]),
                static_cast<S>(other.part[3])) {}

  CAIRN_HD friend BatchOf operator+(BatchOf x, BatchOf y) {
    return {x.part[0] + y.part[0], x.part[1] + y.part[1], x.part[2] + y.part[2], x.part[3] + y.part[3]};
  }
  CAIRN_HD friend BatchOf operator-(BatchOf x, BatchOf y) {
    return {x.part[0] - y.part[0], x.part[1] - y.part[1], x.part[2] - y.part[2], x.part[3] - y.part[3]};
  }
  CAIRN_HD friend BatchOf operator*(S a, BatchOf x) {
    return {a * x.part[0], a * x.part[1], a * x.part[2], a * x.part[3]};
  }
  CAIRN_HD void operator+=(BatchOf other) { *this = *this + other; }
};
using Batch = BatchOf<float>;

// A vector's element T is a float, a double or a Batch. Code for all three sees it as `width_of<T>` parts.
template <class T>
inline constexpr bool is_batch = std::is_same_v<T, Batch>;
template <class T>
inline constexpr int width_of = is_batch<T> ? batch_width : 1;
template <class T>
using PartOf = std::conditional_t<is_batch<T>, float, T>;
// T with parts in fp64.
template <class T>
using Wide = std::conditional_t<is_batch<T>, BatchOf<double>, double>;

template <class T>
CAIRN_HD auto& part(T& value, [[maybe_unused]] int n) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return value.part[n];
  }
}

}  // namespace cairn
