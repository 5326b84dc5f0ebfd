#include "amg/solver/policy/placement.hpp"

namespace cairn {

Place place_for(const Plan& plan, int depth, Global rows_per_rank) {
  const std::vector<Place>& places = plan.config.placement;
  if (!places.empty()) return places[smaller<std::size_t>(depth, places.size() - 1)];
  const bool small = depth > 0 && rows_per_rank < plan.config.host_rows;
  return depth < plan.resources.host_levels || small ? Place::host : Place::device;
}

// When ranks have too few rows, a level moves onto so few that each has four times the least.
int owners_wanted(const Config& config, Global rows, int owners, bool on_host) {
  if (rows <= config.coarsest_size) return 1;
  Global least = config.rows_per_rank;
  if (least == automatic) least = on_host ? 200 : 50000;
  if (rows >= least * owners) return owners;
  return static_cast<int>(larger<Global>(1, rows / (4 * least)));
}

}  // namespace cairn
