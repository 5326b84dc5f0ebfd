// The direct solve on the coarsest level: the owner of its first row applies a dense inverse.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

template <class T>
class CoarseSolver {
 public:
  // Collective. It solves with A times `scale`.
  CoarseSolver(const DistMatrix& A, double scale);
  // Must come before the first solve. It works on the host, while a device can go on with other work.
  void invert();

  // The length that x needs.
  Index length() const { return gather_.size(); }
  bool silent() const { return gather_.silent(); }
  void solve(Span<const T> b, Span<T> x);

 private:
  Halo gather_;  // On the solving rank, every other rank's rows are ghosts.
  Index rows_;
  Buffer<T> whole_b_;
  std::vector<double> matrix_;  // Until it is inverted.
  Buffer<double> inverse_;
};

}  // namespace cairn
