#include "amg/solver/dense_inverse.hpp"

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/LU>
#include <Eigen/QR>

namespace cairn {

// Eigen sees the transpose, whose inverse is the inverse's transpose.
std::vector<double> dense_inverse(std::vector<double> matrix, int n) {
  constexpr double negligible = 1e-12;  // Of a unit diagonal: rounding, not a true eigenvalue.
  Eigen::Map<Eigen::MatrixXd> stored(matrix.data(), n, n);
  const Eigen::VectorXd scaling = stored.diagonal().cwiseAbs().cwiseSqrt().cwiseInverse();
  const Eigen::MatrixXd scaled = scaling.asDiagonal() * stored * scaling.asDiagonal();

  Eigen::MatrixXd inverse = scaled.partialPivLu().inverse();
  if (!(inverse.cwiseAbs().sum() * negligible < n)) {
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> decomposition(n, n);
    decomposition.setThreshold(100 * negligible);
    inverse = decomposition.compute(scaled).pseudoInverse();
  }
  stored = scaling.asDiagonal() * inverse * scaling.asDiagonal();
  return matrix;
}

}  // namespace cairn
