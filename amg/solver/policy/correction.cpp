#include "amg/solver/policy/correction.hpp"

#include <algorithm>

namespace cairn {
namespace {

// Interpolation from few coarse points gives smooth errors too much energy, so their correction falls short,
// and a V-cycle adds to that on every level. A weight on the coarse levels makes up for it, costs nothing,
// and keeps the cycle definite.
constexpr double most_extra_weight = 0.1;
// The weight grows from none to all between these ratios of the first two levels' rows.
constexpr double mild_coarsening = 4;
constexpr double sharp_coarsening = 8;
// The weights of these levels multiply to well under 2, past which the cycle on its own could diverge.
constexpr int deepest_weighted_level = 5;

}  // namespace

double correction_weight(const Plan& plan, const std::vector<LevelStatistics>& levels, int depth) {
  const Config& config = plan.config;
  const bool suits = config.method == MethodChoice::classical && config.aggressive_levels == automatic &&
                     config.cycle == CycleShape::v;
  if (!suits || depth < 1 || depth > deepest_weighted_level) return 1;
  const double ratio = 1.0 * levels[0].rows / levels[1].rows;
  return 1 + most_extra_weight *
                 std::clamp((ratio - mild_coarsening) / (sharp_coarsening - mild_coarsening), 0.0, 1.0);
}

}  // namespace cairn
