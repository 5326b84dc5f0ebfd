// Hybrid modified independent sets (De Sterck, Yang and Heys, 2006): the first Ruge-Stueben pass inside
// each rank, and PMIS for the points that its interior coarse points leave uncovered.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

Splitting hmis(const Strength& S);

}  // namespace cairn
