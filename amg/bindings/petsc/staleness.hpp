// Judges when a reused hierarchy should be built anew. Cairn does that itself inside a solve, but under
// PETSc's Krylov methods it sees no residuals, and may not change in the middle of a solve.
#pragma once

#include "errors.hpp"

namespace cairn::petsc {

class Staleness {
 public:
  // The hierarchy has been built from nothing for A.
  void start_over(Mat A);
  // Whether A's diagonal has moved so unevenly that the interpolation is unlikely to suit it.
  bool has_drifted(Mat A) const;
  void record_solve(bool reused, int iterations, double digits_gained);
  // Whether a solve with the reused hierarchy was much slower than those with the new one.
  bool has_slowed() const { return slowed_; }

 private:
  Owned<Vec> diagonal_;
  double iterations_per_digit_ = 0;  // The most that a new hierarchy took; 0 if it was never used.
  bool slowed_ = false;
};

}  // namespace cairn::petsc
