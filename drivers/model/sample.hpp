// A small solve on one rank: what the model knows of a problem and of a machine.
#pragma once

#include "drivers/common/trial.hpp"
#include "drivers/problems/problems.hpp"

namespace cairn::model {

// What sets the hierarchy, apart from the size.
struct Family {
  std::string problem;
  std::array<double, 3> coefficients{};
  Setting options;  // Those that are not at their defaults, and are not about the machine.

  bool operator==(const Family&) const = default;
};

Family family_of(const ProblemSpec& spec, const Options& options);

struct Sample {
  Family family;
  Global side = 0;  // Of the cube of points.
  int iterations = 0;
  double smooth_iterations = 0;  // With the last counted in part, so that it varies smoothly with size.
  double setup_seconds = 0;
  double solve_seconds = 0;
  double peak_bytes = 0;
  std::vector<LevelStatistics> levels;
  std::vector<LedgerRow> ledger;  // Its seconds are from a run with timers.

  double rows() const { return static_cast<double>(levels.at(0).rows); }
};

// Solves the problem on a cube, on this rank alone. With `repeats` of 0 it runs once and the times mean
// nothing. Throws Error if the solve does not converge.
Sample take_sample(ProblemSpec spec, Global side, const Options& options, int repeats);

}  // namespace cairn::model
