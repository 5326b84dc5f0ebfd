// Hybrid modified independent sets (De Sterck, Yang and Heys, 2006): the first Ruge-Stueben pass inside
// each subdomain, and PMIS for the points that its interior coarse points leave uncovered.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

Splitting hmis(const Strength& S, Index subdomain_rows);

}  // namespace cairn
