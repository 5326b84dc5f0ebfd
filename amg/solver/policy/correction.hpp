// The weight of a level's coarse correction.
#pragma once

#include "amg/solver/policy/plan.hpp"

namespace cairn {

// `levels` are those of the whole hierarchy.
double correction_weight(const Plan& plan, const std::vector<LevelStatistics>& levels, int depth);

}  // namespace cairn
