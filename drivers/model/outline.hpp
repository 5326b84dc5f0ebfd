// The levels of a hierarchy that has not been built, scaled from a sample's.
#pragma once

#include <algorithm>

#include "amg/solver/config.hpp"
#include "drivers/model/sample.hpp"

namespace cairn::model {

using Extents = std::array<double, 3>;

struct LevelOutline {
  int like = 0;     // The sample's level that this one resembles.
  double rows = 0;  // Of all ranks, as are the entries.
  double entries = 0;
  double scale = 0;  // The busiest rank's work, as a multiple of that of the sample's level.
  Extents points{};  // Along each axis, were the rows a grid.
  Extents owners{};  // Along each axis. After agglomeration they need not be whole numbers.
  bool on_host = false;

  double owner_count() const { return owners[0] * owners[1] * owners[2]; }
};

using Outline = std::vector<LevelOutline>;

// Work and memory grow in proportion to this.
inline double footprint(double rows, double entries) { return entries + 6 * rows; }

// A coarse row's entries fill a ball of this radius, in the level's mean spacing of points.
double row_radius(double entries_per_row);

// The finest levels each have a character of their own. From this one on, they are alike.
inline int first_plain_level(const Config& config) { return std::max(2, config.aggressive_levels); }

// `gpu` is whether the machine has one.
Outline outline_of(const Grid& grid, const Sample& sample, const Config& config, bool gpu);

}  // namespace cairn::model
