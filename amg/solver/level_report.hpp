// The statistics of every level, on every rank.
#pragma once

#include "amg/solver/hierarchy.hpp"

namespace cairn {

// What this rank knows of the levels that it takes part in. Its counts are of its own rows. Collective over
// the ranks of each level, if it is `with_ranges`.
std::vector<LevelStatistics> describe_levels(const Hierarchy& hierarchy, bool with_ranges);

// Collective. From each rank's own description.
std::vector<LevelStatistics> merge_levels(const Comm& comm, const Config& config,
                                          std::vector<LevelStatistics> own);

}  // namespace cairn
