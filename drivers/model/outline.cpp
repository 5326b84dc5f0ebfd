#include "drivers/model/outline.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "amg/solver/policy/placement.hpp"

namespace cairn::model {
namespace {

// Among the plain levels, the one of most like size.
int most_alike(const Sample& sample, const Config& config, int depth, double rows) {
  const int last = static_cast<int>(sample.levels.size()) - 1;
  if (last == 0 || rows <= config.coarsest_size || depth + 1 == config.max_levels) return last;
  const int first_plain = first_plain_level(config);
  int best = std::min({depth, first_plain, last - 1});
  const auto distance = [&](int level) { return std::abs(std::log(rows / sample.levels[level].rows)); };
  for (int level = best + 1; depth >= first_plain && level < last; ++level) {
    if (distance(level) < distance(best)) best = level;
  }
  return best;
}

// Runs of consecutive ranks merge, and ranks are numbered along x first.
Extents merged(Extents owners, double factor) {
  for (double& along_axis : owners) {
    const double part = std::min(factor, along_axis);
    along_axis /= part;
    factor /= part;
  }
  return owners;
}

// Rows near the boundary are short, and a large level has fewer of them. This is how much longer its
// mean row is than the sample's: each axis cuts 3 r / (8 side) off the mean ball.
double lengthening(const LevelStatistics& like, double rows) {
  const double radius = row_radius(1.0 * like.nonzeros / like.rows);
  const auto left = [&](double count) { return std::max(1 - 3 * radius / (8 * std::cbrt(count)), 0.5); };
  return std::pow(left(rows) / left(1.0 * like.rows), 3);
}

LevelOutline finest_level(const Grid& grid) {
  LevelOutline level{.rows = 1};
  for (int axis = 0; axis < 3; ++axis) {
    level.points[axis] = static_cast<double>(grid.points()[axis]);
    level.owners[axis] = static_cast<double>(std::min(grid.ranks()[axis], grid.points()[axis]));
    level.rows *= level.points[axis];
  }
  return level;
}

// Longer rows also leave fewer coarse points.
LevelOutline coarser(LevelOutline level, const Sample& sample, const Config& config) {
  const LevelStatistics& like = sample.levels[level.like];
  const double entries_per_row = level.entries / level.rows;
  const double kept = std::min(
      1.0 * sample.levels[level.like + 1].rows / like.rows / std::sqrt(lengthening(like, level.rows)), 0.95);
  level.rows = std::max(std::floor(level.rows * kept), 1.0);
  for (double& along_axis : level.points) along_axis *= std::cbrt(kept);
  const int before = static_cast<int>(std::lround(level.owner_count()));
  const int after =
      owners_wanted(config, {static_cast<Global>(level.rows), entries_per_row, before, level.on_host});
  level.owners = merged(level.owners, level.owner_count() / after);
  return level;
}

}  // namespace

double row_radius(double entries_per_row) { return std::cbrt(3 * entries_per_row / (4 * std::numbers::pi)); }

Outline outline_of(const Grid& grid, const Sample& sample, const Config& config, bool gpu) {
  const int last = static_cast<int>(sample.levels.size()) - 1;
  Outline levels;
  for (LevelOutline level = finest_level(grid);; level = coarser(level, sample, config)) {
    const int depth = static_cast<int>(levels.size());
    level.like = most_alike(sample, config, depth, level.rows);
    const LevelStatistics& like = sample.levels[level.like];
    const double rows_per_rank = level.rows / level.owner_count();
    level.entries = level.rows * like.nonzeros / like.rows * lengthening(like, level.rows);
    level.scale = footprint(level.rows, level.entries) / level.owner_count() /
                  footprint(1.0 * like.rows, 1.0 * like.nonzeros);
    level.on_host = !gpu || place_for(Plan{config}, depth, static_cast<Global>(rows_per_rank)) == Place::host;
    levels.push_back(level);
    if (level.like == last) return levels;
  }
}

}  // namespace cairn::model
