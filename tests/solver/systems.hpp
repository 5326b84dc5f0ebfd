// Whole solves of small systems with known answers, through the public interface.
#pragma once

#include "cairn/cairn.hpp"
#include "tests/solver/dense.hpp"

namespace cairn::tests {

struct Solved {
  SolveResult result;
  Statistics statistics;
  Vector x;      // Whole.
  double error;  // The largest, over the answer's largest entry.
};

class OnEachDevice : public OnEachBackend {
 protected:
  // The back end as the option `device`, a small coarsest level, and "name=value" words.
  Options options(const std::string& words = "") const;
  // Solves for a random answer. Checks that the reported residual is the true one.
  Solved solve(const Rows& A, const Owners& owners, const Options& options) const;
  Solved solve(const Rows& A, const std::string& words = "") const {
    return solve(A, partitions(A).back(), options(words));
  }
  // Smaller on the emulated device, which is slow.
  Rows grid() const {
    return GetParam() == Backend::checking ? grid_laplacian(6, 5, 4) : grid_laplacian(15, 13, 11);
  }
};

}  // namespace cairn::tests
