// The coarseners as the papers state them: serial, on sets, and slow.
#pragma once

#include <set>

#include "coarsen/coarsen.hpp"
#include "tests/support/backends.hpp"

namespace cairn::tests::naive {

using Points = std::set<int>;
using Graph = std::vector<Points>;  // What each point depends on.

Graph strength(const Rows& A, double theta);
bool meet(const Points& a, const Points& b, const Points& among);

// Both return the coarse points.
Points coarsen(Coarsening method, const Graph& S, const Owners& owners);
Points coarsen_twice(Coarsening method, const Graph& S, const Owners& owners);

}  // namespace cairn::tests::naive
