#include "amg/solver/policy/classical.hpp"

namespace cairn {
namespace {

// Below this, setup is brief, and a sparser hierarchy would only cost iterations.
constexpr Global fewest_rows_for_aggressive = 30000;
// With more entries per row, a multipass sweep costs a CPU more than the iterations that it saves.
constexpr Offset longest_rows_for_host_sweep = 16;
// A Jacobi sweep on multipass interpolation saves a quarter of the iterations, but fills the coarse
// matrix. That pays only where no more than this share of the points is coarse.
constexpr double largest_share_for_sweep = 0.1;
// A second level with this share of the first one's entries is a large part of the work.
constexpr double costly_second_level = 0.25;
// Where the Ruge-Stueben pass has kept this share of a level's points, CLJP takes over.
constexpr double slow_coarsening = 0.75;

double share_kept(const std::vector<LevelSize>& levels, std::size_t depth) {
  return 1.0 * levels[depth + 1].rows / levels[depth].rows;
}

// Left to itself, the second level is aggressive too if a sweep has made it costly.
bool is_aggressive(const Config& config, const std::vector<LevelSize>& levels) {
  const auto depth = std::ssize(levels) - 1;
  if (config.aggressive_levels != automatic) return depth < config.aggressive_levels;
  if (depth != 1) return depth == 0;
  return share_kept(levels, 0) < largest_share_for_sweep &&
         levels[1].entries > costly_second_level * levels[0].entries;
}

}  // namespace

void choose_classical(Plan& plan) {
  Config& config = plan.config;
  const Properties& A = plan.properties;
  if (config.strength.rise == automatic)
    config.strength.rise = A.near_m_matrix || config.block_size > 1 ? 0 : 1;
  int& sweeps = config.interpolation.multipass_sweeps;
  if (sweeps == automatic && !plan.resources.has_device && A.entries > longest_rows_for_host_sweep * A.rows)
    sweeps = 0;
  if (config.aggressive_levels != automatic) return;
  const bool suits = A.near_m_matrix && A.symmetric && !config.sturdy && config.block_size == 1 &&
                     config.coarsening.method == Coarsening::pmis;
  if (!suits || A.rows < fewest_rows_for_aggressive) {
    config.aggressive_levels = 0;
  } else if (config.max_levels > 1) {
    plan.notes.emplace_back(
        "aggressive coarsening, because the matrix is large and close to a symmetric M-matrix");
  }
}

ClassicalSettings classical_settings(const Plan& plan, const std::vector<LevelSize>& levels) {
  const Config& config = plan.config;
  ClassicalSettings settings{config.strength, config.coarsening, is_aggressive(config, levels),
                             config.interpolation};
  if (settings.interpolation.multipass_sweeps == automatic) {
    settings.interpolation.multipass_sweeps = 1;
    settings.sweep_below_share = largest_share_for_sweep;
  }
  for (const std::size_t depth : below(levels.size() - 1)) {
    if (share_kept(levels, depth) >= slow_coarsening && config.coarsening.method != Coarsening::pmis)
      settings.coarsening.method = Coarsening::cljp;
  }
  return settings;
}

}  // namespace cairn
