#include "amg/solver/policy/placement.hpp"

#include <cmath>

namespace cairn {
namespace {

// Over a setup and some twenty cycles, on a network of 5 us and 25 GB/s.
struct LevelCosts {
  double spread;  // The waits for a level's exchanges and collectives, while it is on several ranks.
  double
      entry;  // Receiving an entry of another rank's rows, and doing the work for it and for those below it.
};
constexpr LevelCosts gpu_costs{4.5e-3, 1.2e-9};
constexpr LevelCosts host_costs{1.5e-3, 5e-8};

// A coarse level's rows are about this much longer than those of the level above it.
constexpr double row_growth = 1.3;
// A rank that took the rows of more ranks than this would spend longer on their messages than on a second
// stage.
constexpr double widest_merge = 64;
// With fewer rows than this, a rank's rows reach past the ranks next to it, and its neighbours multiply.
constexpr double thin_share = 300;

// When ranks have too few rows, a level moves onto so few that each has four times the least.
int owners_for_least_rows(Global least, const ComingLevel& level) {
  if (level.rows >= least * level.owners) return level.owners;
  return static_cast<int>(larger<Global>(1, level.rows / (4 * least)));
}

// Only a move onto one rank ends the exchanges, so that is made as soon as it costs less than they do. A
// partial move is made to keep the neighbours few.
int owners_by_cost(const ComingLevel& level) {
  const LevelCosts& costs = level.on_host ? host_costs : gpu_costs;
  const double share = 1.0 * level.rows / level.owners;
  const double one_more = share * row_growth * level.fine_entries_per_row * costs.entry;
  const double merged = smaller(1 + costs.spread / one_more, widest_merge);
  if (merged >= level.owners) return 1;
  return share < thin_share && merged >= 2 ? static_cast<int>(std::ceil(level.owners / merged))
                                           : level.owners;
}

}  // namespace

Place place_for(const Plan& plan, int depth, Global rows_per_rank) {
  const std::vector<Place>& places = plan.config.placement;
  if (!places.empty()) return places[smaller<std::size_t>(depth, places.size() - 1)];
  const bool small = depth > 0 && rows_per_rank < plan.config.host_rows;
  return depth < plan.resources.host_levels || small ? Place::host : Place::device;
}

int owners_wanted(const Config& config, const ComingLevel& level) {
  if (level.rows <= config.coarsest_size) return 1;
  return config.rows_per_rank == automatic ? owners_by_cost(level)
                                           : owners_for_least_rows(config.rows_per_rank, level);
}

}  // namespace cairn
