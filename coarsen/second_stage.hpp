// Aggressive coarsening in two stages: the first stage's coarse points are coarsened again.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

// Collective. The graph on the coarse points in which one depends on another that it reaches in one
// or two strong couplings. Its matrix has a pattern and no values.
Strength coarse_point_graph(const Strength& S, const Splitting& first);

// Collective. Keeps the coarse points of `first` that are coarse in `second`, a splitting of that
// graph, or that reach no other.
Splitting thin_out(const Strength& S, const Splitting& first, const Splitting& second);

}  // namespace cairn
