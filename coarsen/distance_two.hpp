// Aggressive coarsening by an independent set at distance two, found without forming S^2.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

// Every fine point that is not isolated reaches a coarse one in at most two strong couplings. Where
// strength is symmetric, no two coarse points are that close.
Splitting distance_two_set(const Strength& S, int shared_rounds = all_rounds);

}  // namespace cairn
