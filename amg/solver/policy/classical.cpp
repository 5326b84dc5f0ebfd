#include "amg/solver/policy/classical.hpp"

#include <cmath>

#include "amg/solver/policy/cost.hpp"
#include "amg/solver/policy/tolerances.hpp"

namespace cairn {
namespace {

// Ranks agree on these first rounds of an independent set, which decide most points, and finish alone. A
// round takes three or four exchanges, and more rounds save no iterations. But each leaves fewer coarse
// points along the ranks' borders, which matters on the small levels that standard coarsening mostly gets.
constexpr int shared_aggressive_rounds = 1;
constexpr int shared_standard_rounds = 2;
// Coarse points at distance two leave a fine point one coarse neighbour, but for those that ranks chose on
// their own. Lumping the copies of this many rows costs no iterations, and saves three quarters of a halo.
constexpr double most_lumped_rows = 0.25;
// On stretched trilinear elements, the positive couplings of a row are at least a third of the negative ones,
// and the false couplings a quarter of the largest, or more where the mesh is graded. This lifts the
// threshold to about a half there, and leaves it nearly alone on a mesh with some obtuse elements.
constexpr double strength_rise = 2;
// A matrix with less departure has no positive couplings but for rounding. Those of its coarse levels come
// from truncation, and say nothing about the strong ones.
constexpr double no_departure = 1e-9;

// The points that an independent set at distance two keeps of a three-dimensional grid. The true share is
// known only when the set has been found.
constexpr double usual_aggressive_share = 0.09;
// The levels below these hold too little of the work to repay any loss.
constexpr std::size_t most_aggressive_levels = 2;

// In a mesh, nearly every point is on a cycle of three or four points, unless it has at most four neighbours,
// like the cells of a triangular or tetrahedral mesh.
constexpr double least_short_cycles_of_mesh = 0.2;
constexpr double most_branching_without_cycles = 3.5;

// Once levels that grow hold this many times the entries of A, each further A's worth halves the weights.
constexpr double complexity_to_narrow = 3;

// Sparsifying takes away some of the diffusion across the flow, on which the smoothest modes depend. The
// error adds up along a streamline, so the share that is dropped is this over the points across the domain.
// Twice as much begins to cost iterations in a closed vortex.
constexpr double sparsified_per_streamline = 0.5;
constexpr double most_sparsified = 0.01;
// In anisotropic diffusion, the small couplings are all that ties the lines together, and must stay. Its
// strong couplings are mutual, so an independent set keeps at most one point in two, and one at distance two
// about one in three. More shows couplings that go one way, as those of convection do.
constexpr double most_kept_by_mutual_couplings = 1.0 / 2;
constexpr double most_kept_aggressively = 1.0 / 3;

// The Ruge-Stueben passes take as long as their largest subdomain, so small ones are fast. But where fine
// points must share a coarse one, every border is mended with extra coarse points, which fill the coarse
// matrices.
constexpr int rows_for_first_pass = 4096;
constexpr int rows_for_both_passes = 16384;
// Where the Ruge-Stueben pass has kept this share of a level's points, CLJP takes over, as in BoomerAMG.
constexpr double slow_coarsening = 0.75;

double share_kept(const std::vector<LevelSize>& levels, std::size_t depth) {
  return 1.0 * levels[depth + 1].rows / levels[depth].rows;
}

bool wants_sweep(const Plan& plan, const std::vector<LevelSize>& levels, double share) {
  return cost_of_coarsening(plan, levels, Coarsen::aggressive_with_sweep, share) <
         cost_of_coarsening(plan, levels, Coarsen::aggressive, share);
}

bool aggressive_pays(const Plan& plan, const std::vector<LevelSize>& levels) {
  if (levels.size() > most_aggressive_levels) return false;
  const double share = levels.size() > 1 ? share_kept(levels, 0) : usual_aggressive_share;
  const int sweeps = plan.config.interpolation.multipass_sweeps;
  const bool sweep = sweeps == automatic ? wants_sweep(plan, levels, share) : sweeps > 0;
  return cost_of_coarsening(plan, levels, sweep ? Coarsen::aggressive_with_sweep : Coarsen::aggressive,
                            share) < cost_of_coarsening(plan, levels, Coarsen::standard, share);
}

double sparsified_share(const Config& config, const std::vector<LevelSize>& levels) {
  const double mutual = config.aggressive_levels > 0 ? most_kept_aggressively : most_kept_by_mutual_couplings;
  if (levels.size() < 2 || share_kept(levels, 0) <= mutual) return 0;
  return smaller(sparsified_per_streamline / std::cbrt(static_cast<double>(levels[0].rows)), most_sparsified);
}

int weights_for(const std::vector<LevelSize>& levels) {
  double complexity = 0;
  for (const LevelSize& level : levels) complexity += 1.0 * level.entries / levels[0].entries;
  const bool growing = levels.size() > 1 && levels.back().entries > levels[levels.size() - 2].entries;
  int weights = InterpolationOptions{}.max_weights;
  for (; growing && complexity > complexity_to_narrow && weights > 1; --complexity) weights /= 2;
  return weights;
}

void choose_for_graph_without_cycles(Plan& plan) {
  Config& config = plan.config;
  const Properties& A = plan.properties;
  if (A.short_cycle_share >= least_short_cycles_of_mesh || A.branching <= most_branching_without_cycles ||
      config.interpolation.max_weights != automatic || config.sturdy || !one_weight_is_cheaper(plan))
    return;
  config.interpolation.max_weights = 1;
  if (config.interpolation.multipass_sweeps == automatic) config.interpolation.multipass_sweeps = 0;
  plan.notes.emplace_back(
      "one weight per row of the interpolation, because the matrix's graph has no short cycles and more "
      "would "
      "fill the coarse matrices");
}

}  // namespace

// A user who gives a weight means that of l1-Jacobi.
bool chooses_smoother(const Config& config) {
  return config.smoother.method == Smoothing::automatic && config.smoother.weight == 0;
}

void choose_classical(Plan& plan) {
  Config& config = plan.config;
  const Properties& A = plan.properties;
  // The estimates and the rise were made for PMIS and one unknown per node.
  const bool usual = config.block_size == 1 && config.coarsening.method == Coarsening::pmis;
  if (config.strength.rise == automatic)
    config.strength.rise = usual && A.departure > no_departure ? strength_rise : 0;
  if (config.sparsify == automatic && (!usual || config.sturdy)) config.sparsify = 0;
  if (A.symmetric || config.reusable) config.sparsify = 0;
  if (config.max_levels > 1) choose_for_graph_without_cycles(plan);

  if (config.aggressive_levels != automatic) return;
  const bool smoother_suits = A.symmetric || chooses_smoother(config);
  if (!usual || !smoother_suits || !A.one_sign || config.sturdy || config.max_levels == 1 ||
      !aggressive_pays(plan, {{A.rows, A.entries}})) {
    config.aggressive_levels = 0;
    return;
  }
  plan.notes.emplace_back("aggressive coarsening, because it should save more time than its iterations take");
  if (A.symmetric) return;
  // A Jacobi step carries a correction one point downstream. Coarse points that are two apart need two steps,
  // and an interpolation that reaches as far. A second aggressive level would lose more than it saves.
  config.aggressive_levels = 1;
  config.smoother.method = Smoothing::chebyshev;
  if (config.interpolation.multipass_sweeps == automatic) config.interpolation.multipass_sweeps = 1;
}

ClassicalSettings classical_settings(const Plan& plan, const std::vector<LevelSize>& levels) {
  const Config& config = plan.config;
  const auto depth = std::ssize(levels) - 1;
  ClassicalSettings settings{.strength = config.strength,
                             .coarsening = config.coarsening,
                             .aggressive = depth < config.aggressive_levels,
                             .interpolation = config.interpolation,
                             .dropped_share = config.sparsify};
  settings.interpolation.lumped_share = most_lumped_rows;
  if (config.aggressive_levels == automatic) settings.aggressive = aggressive_pays(plan, levels);
  // With the couplings that this admits, standard coarsening would fill the coarse matrices.
  if (depth == 0 && plan.smooths_lines && settings.aggressive && config.strength.rise > 0)
    settings.line_contrast = least_line_contrast;
  const bool distant = settings.aggressive && config.coarsening.aggression == Aggression::distance_two;
  settings.coarsening.shared_rounds = distant ? shared_aggressive_rounds : shared_standard_rounds;
  if (config.sparsify == automatic) settings.dropped_share = sparsified_share(config, levels);
  if (config.interpolation.max_weights == automatic) settings.interpolation.max_weights = weights_for(levels);
  settings.multipass_sweeps = [&plan, levels](double share) {
    const int asked = plan.config.interpolation.multipass_sweeps;
    return asked != automatic ? asked : (wants_sweep(plan, levels, share) ? 1 : 0);
  };
  for (const std::size_t above : below(levels.size() - 1)) {
    if (share_kept(levels, above) >= slow_coarsening && config.coarsening.method != Coarsening::pmis)
      settings.coarsening.method = Coarsening::cljp;
  }
  settings.coarsening.subdomain_rows =
      settings.coarsening.method == Coarsening::hmis ? rows_for_first_pass : rows_for_both_passes;
  return settings;
}

}  // namespace cairn
