#include "amg/solver/dense_inverse.hpp"

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/LU>
#include <Eigen/QR>

namespace cairn {

// Eigen sees the transpose, whose inverse is the inverse's transpose.
DenseInverse dense_inverse(std::vector<double> matrix, int n, double negligible) {
  Eigen::Map<Eigen::MatrixXd> stored(matrix.data(), n, n);
  const Eigen::VectorXd scaling = stored.diagonal().cwiseAbs().cwiseSqrt().cwiseInverse();
  const Eigen::MatrixXd scaled = scaling.asDiagonal() * stored * scaling.asDiagonal();

  std::vector<double> weak_modes;
  Eigen::MatrixXd inverse = scaled.partialPivLu().inverse();
  if (!(inverse.norm() * weak_mode < 1)) {
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> decomposition(n, n);
    decomposition.setThreshold(negligible);
    decomposition.compute(scaled);
    for (const double pivot : decomposition.matrixQTZ().diagonal()) {
      const double size = std::abs(pivot) / decomposition.maxPivot();
      if (size < weak_mode) weak_modes.push_back(size);
    }
    if (decomposition.rank() < n) inverse = decomposition.pseudoInverse();
  }
  stored = scaling.asDiagonal() * inverse * scaling.asDiagonal();
  return {std::move(matrix), std::move(weak_modes)};
}

}  // namespace cairn
