// Cleary-Luby-Jones-Plassmann coarsening (Cleary, Falgout, Henson and Jones, 1998).
//
// A strong coupling of i to j is settled once i or j is coarse, or both depend on one coarse point. A
// point's measure is the unsettled couplings to it. In each round the points that outrank their
// neighbours become coarse; a point whose measure reaches zero is fine.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

// `states` has one for each owned point and ghost. The owned points that are `chosen` in it are the
// first coarse points.
Splitting cljp(const Strength& S, Buffer<State> states);

}  // namespace cairn
