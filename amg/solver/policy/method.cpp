#include "amg/solver/policy/method.hpp"

#include <fmt/format.h>

#include "amg/methods/aggregation.hpp"
#include "amg/solver/policy/classical.hpp"

namespace cairn {
namespace {

// A mesh's couplings are nearly all needed. A coarse matrix has many more, and with the faint ones its
// aggregates would be so large that each further level cost iterations.
constexpr double finest_threshold = 0.1;
constexpr double coarse_threshold = 0.45;
// In flat trilinear elements, the other couplings tend to a quarter of those along the short edges.
constexpr double line_threshold = 0.4;
// Below this, a row's couplings are so small beside its diagonal that the smoother alone solves it.
constexpr double fixed_below = 1e-2;
// Over the largest eigenvalue of D^-1 A. The classical value is 4/3, for an estimate from above.
constexpr double prolongator_damping = 1.4;
// A node of a mesh seldom touches more aggregates, and what it has from further ones only fills the coarse
// matrix.
constexpr int blocks_per_finest_row = 4;

// Balances whose matrix is not symmetric, as opposed to a structure's.
bool has_transport(const Properties& A) { return !A.symmetric && !A.rotations_fit; }

AggregationSettings aggregation_settings(const Properties& A, int depth) {
  // A block's norm then shows only the unknown with the largest units, so every coupling counts.
  if (has_transport(A)) return {{0, 0, fixed_below}, {prolongator_damping}};
  if (depth == 0)
    return {{finest_threshold, line_threshold, fixed_below}, {prolongator_damping, blocks_per_finest_row}};
  return {{coarse_threshold, line_threshold, fixed_below}, {.omega = prolongator_damping, .weak_ties = true}};
}

void note_geometry(Plan& plan) {
  const Properties& A = plan.properties;
  if (A.dimensions > 0 && A.block_size == 1) {
    plan.notes.emplace_back("the coordinates are not used, because each node has one unknown");
  } else if (A.dimensions > 0 && !A.rotations_fit && A.near_null_vectors == 0) {
    plan.notes.emplace_back(
        "the coordinates are not used, because the matrix resists the rotations that they give; check that "
        "they "
        "list the nodes in the matrix's order, with their columns in the order of each node's unknowns");
  }
  if (A.dimensions > 0 || plan.config.block_size != automatic || A.block_size == 1) return;
  plan.notes.push_back(fmt::format("found {} unknowns per node", A.block_size));
}

void choose_aggregation(Plan& plan) {
  Config& config = plan.config;
  if (config.block_size > largest_block) {
    throw Error(Fault::bad_input, fmt::format("aggregation takes a block-size of at most {}, not {}",
                                              largest_block, config.block_size));
  }
  if (!plan.properties.whole_nodes) {
    plan.notes.push_back(fmt::format(
        "each unknown is aggregated on its own, because a node is split between ranks; give every "
        "rank a multiple of {} rows",
        config.block_size));
    config.block_size = 1;
  }
}

}  // namespace

void choose_method(Plan& plan) {
  Config& config = plan.config;
  const Properties& A = plan.properties;
  note_geometry(plan);
  if (config.block_size == automatic) config.block_size = A.block_size;
  if (A.rows % config.block_size != 0) {
    throw Error(Fault::bad_input,
                fmt::format("block-size {} does not divide the {} rows", config.block_size, A.rows));
  }
  const bool has_modes = A.near_null_vectors > 0 || A.rotations_fit;
  // Classical AMG coarsens each kind of unknown without the others, which coupled balances do not allow.
  const bool coupled = !A.symmetric && A.block_size > 1 && A.block_size <= largest_block && A.whole_nodes;
  if (config.method == MethodChoice::automatic)
    config.method = has_modes || coupled ? MethodChoice::aggregation : MethodChoice::classical;
  if (config.method == MethodChoice::aggregation) choose_aggregation(plan);
  if (config.method == MethodChoice::classical && has_modes)
    plan.notes.emplace_back("the classical method uses neither coordinates nor near-null vectors");
  const bool may_be_elastic = A.symmetric && (A.block_size == 2 || A.block_size == 3 || A.block_size == 6);
  if (may_be_elastic && A.dimensions == 0 && A.near_null_vectors == 0)
    plan.notes.emplace_back("if this is elasticity, the nodes' coordinates would make the solve faster");
}

std::unique_ptr<Method> make_method(const Plan& plan, const Geometry& geometry) {
  const Properties& A = plan.properties;
  if (plan.config.method == MethodChoice::aggregation) {
    return make_aggregation(
        {plan.config.block_size, A.symmetric, has_transport(A), A.rotations_fit,
         plan.operator_options(A.scale), [&A](int depth) { return aggregation_settings(A, depth); }},
        geometry);
  }
  return make_classical(
      [&plan](const std::vector<LevelSize>& levels) { return classical_settings(plan, levels); },
      plan.config.block_size);
}

}  // namespace cairn
