// Classical coarsening (Ruge and Stueben, 1987), inside each subdomain.
//
// It is sequential. On a CPU, a rank is one subdomain. On a device, a rank has subdomains of at most
// `subdomain_rows` rows, which run side by side and treat each other as ranks do.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

enum class Passes { first, both };

// A state for each owned point and ghost: `chosen` for the coarse points that depend on no point outside
// their subdomain, and `dropped` for all others. The parallel coarseners go on from there.
Buffer<State> ruge_stueben_interior(const Strength& S, Passes passes, Index subdomain_rows);

// Both passes. A point that they leave with nothing in its subdomain to interpolate from becomes coarse.
Splitting ruge_stueben(const Strength& S, Index subdomain_rows);

}  // namespace cairn
