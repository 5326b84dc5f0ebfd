// Estimates of the time of a setup and its solves, by which the policy compares its choices. A choice changes
// where two estimates cross, so the time itself has no step there. The unit is the time that a product with a
// packed matrix takes for one entry.
#pragma once

#include "amg/methods/classical.hpp"
#include "amg/solver/policy/plan.hpp"

namespace cairn {

enum class Coarsen { standard, aggressive, aggressive_with_sweep };

// Of the last of `levels` and all below it, and of the solve, if that level is coarsened in this way.
// `share` of its points would be kept by aggressive coarsening.
double cost_of_coarsening(const Plan& plan, const std::vector<LevelSize>& levels, Coarsen how, double share);

// Whether the smoother with no coarse level would be done sooner than multigrid.
bool one_level_is_cheaper(const Plan& plan);

// Whether the rows of a graph with no short cycles would fill so fast that one weight in each row of P pays.
bool one_weight_is_cheaper(const Plan& plan);

// Whether the passes over GMRES's basis cost more than BiCGStab's additional cycles.
bool bicgstab_is_cheaper(const Plan& plan);

}  // namespace cairn
