#include "drivers/model/outline.hpp"

#include <algorithm>
#include <cmath>

#include "amg/solver/hierarchy.hpp"

namespace cairn::model {
namespace {

// The finest levels each have a character of their own. Below them, levels of like size are alike.
int most_alike(const Sample& sample, const Config& config, int depth, double rows) {
  const int last = static_cast<int>(sample.levels.size()) - 1;
  if (last == 0 || rows <= config.coarsest_size || depth + 1 == config.max_levels) return last;
  const int first_plain = std::max(2, config.aggressive_levels);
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

LevelOutline finest_level(const ProblemSpec& spec, int ranks) {
  const Grid grid = spec.grid.on(ranks);
  LevelOutline level{.rows = 1};
  for (int axis = 0; axis < 3; ++axis) {
    level.points[axis] = static_cast<double>(grid.points()[axis]);
    level.owners[axis] = static_cast<double>(std::min(grid.ranks()[axis], grid.points()[axis]));
    level.rows *= level.points[axis];
  }
  return level;
}

LevelOutline coarser(LevelOutline level, const Sample& sample, const Config& config) {
  const double kept = 1.0 * sample.levels[level.like + 1].rows / sample.levels[level.like].rows;
  level.rows = std::floor(level.rows * kept);
  for (double& along_axis : level.points) along_axis *= std::cbrt(kept);
  const int before = static_cast<int>(std::lround(level.owner_count()));
  const int after = owners_wanted(config, static_cast<Global>(level.rows), before, level.on_host);
  level.owners = merged(level.owners, level.owner_count() / after);
  return level;
}

}  // namespace

double visits_to(int depth, const Config& config) {
  return config.cycle == CycleShape::w ? std::exp2(depth) : config.cycle == CycleShape::f ? depth + 1 : 1;
}

Outline outline_of(const ProblemSpec& spec, int ranks, const Sample& sample, const Config& config, bool gpu) {
  const int last = static_cast<int>(sample.levels.size()) - 1;
  Outline levels;
  for (LevelOutline level = finest_level(spec, ranks);; level = coarser(level, sample, config)) {
    const int depth = static_cast<int>(levels.size());
    level.like = most_alike(sample, config, depth, level.rows);
    const LevelStatistics& like = sample.levels[level.like];
    const double rows_a_rank = level.rows / level.owner_count();
    level.entries = level.rows * like.nonzeros / like.rows;
    level.scale = rows_a_rank / like.rows;
    level.on_host = !gpu || Plan{config}.place(depth, static_cast<Global>(rows_a_rank)) == Place::host;
    levels.push_back(level);
    if (level.like == last) return levels;
  }
}

}  // namespace cairn::model
