#include "amg/solver/policy/cost.hpp"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

struct Machine {
  // Of one iteration, whatever its size: launches or thread barriers, two reductions and their waits.
  double iteration_overhead;
  // The same for the setup of the one level that aggressive coarsening skips, less its own extra rounds.
  double level_overhead;
  // A multipass sweep, per unit of a level's work. A GPU merges a row's weights in registers. A CPU searches
  // a list for each, and ranks the list with branches that it cannot predict.
  double sweep;
  double sweep_per_coupling;
};
// An H200, and a CPU of several cores.
constexpr Machine gpu{3e7, 8e7, 7.6, 0};
constexpr Machine cpu{1e6, 0, 22, 0.9};

// The time to build the next level, per unit of this level's work.
constexpr double standard_setup = 55;
constexpr double aggressive_setup = 45;

// The vectors of a row take as long as this many entries.
constexpr double entries_per_row_of_vectors = 4;
// A cycle multiplies twice by each level's matrix, and by a P and an R that are far smaller.
constexpr double products_per_cycle = 2.3;
// The survey and the packing of the finest level, per unit of its work.
constexpr double intake = 11;

// Iterations with standard coarsening on an M-matrix, to a tolerance of 1e-8.
constexpr double fewest_iterations = 12;
// Classical interpolation does not follow positive couplings, and their errors average out as the root of the
// row length. This much departure per root doubles the iterations, and what aggressive coarsening adds to
// them.
constexpr double departure_that_doubles = 0.065;

// The work of all coarser levels over that of a level with standard coarsening.
constexpr double work_below_standard = 1;
// After aggressive coarsening, a coarse row is this many times the work of a fine one, the levels below it
// included. A sweep widens the rows further.
constexpr double coarse_row_work = 3.3;
constexpr double fill_of_sweep = 1.5;
// Multipass interpolation on the finest level adds this share to the iterations.
constexpr double loss_without_sweep = 0.8;
constexpr double loss_with_sweep = 0.32;
// On a coarser level it loses less, but at least this part of that. The part grows with the share of the
// points that was kept, which is large in few dimensions, and is whole from this share on.
constexpr double least_loss_further_down = 0.3;
constexpr double share_of_whole_loss = 0.15;

// A hierarchy is often used for more than one solve, and one that is kept for updates for many.
constexpr double solves_per_setup = 2;
constexpr double solves_per_reusable_setup = 10;
// To gain eight digits, PCG with two Jacobi steps takes this times the root of the stiffness in iterations.
// An unsymmetric matrix gains nothing from the root.
constexpr double iterations_per_root_of_stiffness = 6.7;

// The iterations that one weight per row adds.
constexpr double slowdown_of_one_weight = 1.3;

// A GMRES iteration passes over this many fp64 vectors, averaged over a restart of 30, and a cycle of
// BiCGStab over this many. Each costs two entries per row.
constexpr double gmres_vectors = 60;
constexpr double bicgstab_vectors = 15;
constexpr double more_cycles_of_bicgstab = 1.2;

const Machine& machine_of(const Plan& plan) { return plan.resources.has_device ? gpu : cpu; }

double work_of(const LevelSize& level) {
  return static_cast<double>(level.entries) + entries_per_row_of_vectors * static_cast<double>(level.rows);
}

double finest_work(const Plan& plan) { return work_of({plan.properties.rows, plan.properties.entries}); }

// The Krylov method multiplies by the finest matrix once more.
double iteration_time(const Plan& plan, double work_of_levels) {
  return machine_of(plan).iteration_overhead + finest_work(plan) + products_per_cycle * work_of_levels;
}

double row_length(const Properties& A) {
  return larger(static_cast<double>(A.entries) / static_cast<double>(larger<Global>(A.rows, 1)), 1.0);
}

// Lines take care of what positive couplings do on thin elements.
double hardness(const Plan& plan) {
  const double departure = plan.smooths_lines ? 0 : plan.properties.departure;
  return 1 + std::pow(departure / departure_that_doubles, 2) / row_length(plan.properties);
}

}  // namespace

double cost_of_coarsening(const Plan& plan, const std::vector<LevelSize>& levels, Coarsen how, double share) {
  const Machine& machine = machine_of(plan);
  const double work = work_of(levels.back());
  double setup = standard_setup * work + machine.level_overhead;
  double below = work_below_standard * work;
  double loss = 0;
  if (how == Coarsen::aggressive) {
    setup = aggressive_setup * work;
    below = share * coarse_row_work * work;
    loss = loss_without_sweep;
  } else if (how == Coarsen::aggressive_with_sweep) {
    // Coarse rows are longer than the finest, but have about as many strong couplings.
    setup =
        (aggressive_setup + machine.sweep + machine.sweep_per_coupling * row_length(plan.properties)) * work;
    below = share * coarse_row_work * fill_of_sweep * work;
    loss = loss_with_sweep;
  }
  if (levels.size() > 1) {
    const double kept = static_cast<double>(levels[1].rows) / static_cast<double>(levels[0].rows);
    loss *= std::clamp(std::pow(kept / share_of_whole_loss, 2), least_loss_further_down, 1.0);
  }
  double all = below;
  for (const LevelSize& level : levels) all += work_of(level);
  const double iterations = fewest_iterations * hardness(plan) * (1 + loss * hardness(plan));
  return setup + standard_setup * below + iterations * iteration_time(plan, all);
}

bool one_level_is_cheaper(const Plan& plan) {
  const Properties& A = plan.properties;
  const double work = finest_work(plan);
  const double solves = plan.config.reusable ? solves_per_reusable_setup : solves_per_setup;
  const double iterations =
      iterations_per_root_of_stiffness * (A.symmetric ? std::sqrt(A.stiffness) : A.stiffness);
  // Without a residual to restrict, the finest level has one product less.
  const double alone = intake * work + solves * iterations * (iteration_time(plan, work) - work);
  const double below = work_below_standard * work;
  return alone < standard_setup * work + solves * fewest_iterations * iteration_time(plan, work + below);
}

// With w weights per row and no cycles to merge them, R A P has w^2 times the entries of A.
bool one_weight_is_cheaper(const Plan& plan) {
  const double work = finest_work(plan);
  const double filled = std::pow(InterpolationOptions{}.max_weights, 2) * work;
  return standard_setup * work + slowdown_of_one_weight * fewest_iterations * iteration_time(plan, 2 * work) <
         standard_setup * filled + fewest_iterations * iteration_time(plan, filled);
}

bool bicgstab_is_cheaper(const Plan& plan) {
  const double cycle = iteration_time(plan, (1 + work_below_standard) * finest_work(plan));
  const double vector = 2 * static_cast<double>(plan.properties.rows);
  return more_cycles_of_bicgstab * (cycle + bicgstab_vectors * vector) < cycle + gmres_vectors * vector;
}

}  // namespace cairn
