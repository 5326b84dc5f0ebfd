// The diagonal matrix W of the polynomial smoothers.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/operator.hpp"

namespace cairn {

// What 1 / W is in a row with diagonal d, sum of magnitudes l1 and largest off-diagonal magnitude m.
enum class WeightRule {
  diagonal,
  l1,
  // max(d, l1 / 2) + damping m. It is above l1 / 2, so the step converges for every symmetric definite A.
  // With a damping of 1 it is the optimal Jacobi weight for the Laplacian in one, two and three dimensions.
  damped,
  // d (1 + e + e^2 / 3) + m / 2, and at most 1.5 l1, with e = max(l1 / d - 2, 0). Upwind rows are dominant,
  // have e = 0 and want a long step. The couplings of other rows may be skew, which moves the eigenvalues
  // toward d +- i (l1 - d), and a step damps lambda only if 1 / W is above |lambda|^2 / 2 d.
  damped_unsymmetric
};

template <class T>
struct Weight {
  T stored;

  CAIRN_HD static Weight of(T value) { return {value}; }
  CAIRN_HD T value() const { return stored; }
};

// Keeps 8 bits, rounded toward zero so that the step still converges.
template <>
struct Weight<float> {
  std::uint16_t stored;

  CAIRN_HD static Weight of(float value) {
    return {static_cast<std::uint16_t>(bits_as<std::uint32_t>(value) >> 16)};
  }
  CAIRN_HD float value() const { return bits_as<float>(std::uint32_t{stored} << 16); }
};

// For `packed`, which is A times packed.scale.
template <class T>
Buffer<Weight<T>> row_weights(const DistMatrix& A, const Operator& packed, WeightRule rule,
                              double damping = 1);

template <class T>
Buffer<Weight<double>> widened_weights(const Buffer<Weight<T>>& W);

// For the power method that sizes a step: values from -1 to 1 in A's rows, whatever the partition.
template <class T>
Buffer<T> random_start(const DistMatrix& A, Index length);

}  // namespace cairn
