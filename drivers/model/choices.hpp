// What the solver would do with a problem that is too large to try, asked of the solver itself.
#pragma once

#include "amg/methods/classical.hpp"
#include "amg/solver/config.hpp"
#include "drivers/model/sample.hpp"

namespace cairn::model {

// The policy coarsens a large problem differently from a small one, and on a GPU differently from on the
// host.
class Choices {
 public:
  // `options` are for the host.
  Choices(ProblemSpec spec, const Options& options);

  // The options with which a sample of any size is coarsened like a problem of so many rows.
  Setting for_rows(double rows, bool on_gpu) const;

 private:
  Setting guided_by(const Statistics& guide, double rows, bool on_gpu) const;

  Config config_;
  // Of a small problem, coarsened aggressively. A sweep fills the coarse levels, which changes how the policy
  // coarsens them.
  Statistics without_sweep_;
  Statistics with_sweeps_;
};

// How often a cycle visits each level, down to max-levels. `options` are for the host.
std::vector<double> visits_by_level(const Options& options);

}  // namespace cairn::model
