// Where each level lives, and on how many ranks.
#pragma once

#include "amg/solver/policy/plan.hpp"

namespace cairn {

Place place_for(const Plan& plan, int depth, Global rows_per_rank);

// A coarse level that is about to be formed.
struct ComingLevel {
  Global rows = 0;
  double fine_entries_per_row = 0;  // Of the level above it.
  int owners = 0;                   // If none of its rows moved.
  bool on_host = false;
};

// How many ranks it is to go onto.
int owners_wanted(const Config& config, const ComingLevel& level);

}  // namespace cairn
