// The direct solve on the coarsest level: the owner of its first row applies a dense inverse.
#pragma once

#include "amg/solver/dense_inverse.hpp"
#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/batch.hpp"

namespace cairn {

class CoarseSolver {
 public:
  // Collective. It solves with A times `scale`.
  CoarseSolver(const DistMatrix& A, double scale);
  // Must come before the first solve. It works on the host, while a device can go on with other work.
  // It may be called again, to keep other modes: see dense_inverse.
  void invert(double negligible = unresolved_mode);
  // Empty on all ranks but the one that solves.
  const std::vector<double>& weak_modes() const { return weak_modes_; }

  // The length that x needs.
  Index length() const { return gather_.size(); }
  const Halo& halo() const { return gather_; }
  template <class T>
  void solve(Span<const T> b, Span<T> x);

 private:
  Halo gather_;  // On the solving rank, every other rank's rows are ghosts.
  Index rows_;
  Buffer<Batch> whole_b_;  // Also holds floats and doubles.
  std::vector<double> matrix_;
  std::vector<double> weak_modes_;
  Buffer<double> inverse_;
};

}  // namespace cairn
