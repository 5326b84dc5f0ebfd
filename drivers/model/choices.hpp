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
  Config config_;
  Statistics guide_;  // Of a small problem, coarsened aggressively.
};

// How often a cycle visits each level, down to max-levels. `options` are for the host.
std::vector<double> visits_by_level(const Options& options);

}  // namespace cairn::model
