// Classical coarsening (Ruge and Stueben, 1987), inside each rank.
//
// It is sequential, so it runs on the host: the graph is copied there and the result is copied back.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

// The first pass picks points greedily. The second adds points until every two fine points of which
// one depends on the other share a coarse one.
enum class Passes { first, both };

// A state for each owned point and ghost: `chosen` for the coarse points that depend on no ghost, and
// `dropped` for all others. The parallel coarseners go on from there.
Buffer<State> ruge_stueben_interior(const Strength& S, Passes passes);

// Both passes. A point that they leave with nothing but ghosts to interpolate from becomes coarse.
Splitting ruge_stueben(const Strength& S);

}  // namespace cairn
