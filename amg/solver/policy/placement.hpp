// Where each level lives, and on how many ranks.
#pragma once

#include "amg/solver/policy/plan.hpp"

namespace cairn {

Place place_for(const Plan& plan, int depth, Global rows_per_rank);

// How many ranks a coarse level goes onto, when `owners` hold the level above it.
int owners_wanted(const Config& config, Global rows, int owners, bool on_host);

}  // namespace cairn
