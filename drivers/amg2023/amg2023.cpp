#include "drivers/amg2023/amg2023.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/amg2023/settings.hpp"
#include "drivers/common/room.hpp"
#include "drivers/compat/benchmark.hpp"
#include "drivers/compat/output.hpp"
#include "drivers/compat/system_files.hpp"
#include "drivers/problems/problems.hpp"

namespace cairn::amg2023 {
namespace {

constexpr const char* program = "amg2023";

Grid grid_of(const Settings& settings, int ranks) {
  const GridSpec spec{.size = settings.points, .ranks = settings.ranks.value_or(Triple{ranks, 1, 1})};
  if (Box{.extent = spec.ranks}.volume() != ranks) {
    throw Error(Fault::bad_input,
                fmt::format("Invalid number of processors or processor topology: -P {} on {} rank{}",
                            fmt::join(spec.ranks, " "), ranks, ranks == 1 ? "" : "s"));
  }
  return spec.on(ranks);
}

Stencil stencil_of(int problem, const Grid& grid) {
  return problem == 1 ? twenty_seven_point(26, -4, -0.15, -0.0125)
                      : cairn::stencil_of({Problem::laplace}, grid);
}

struct Figures {
  double nnz_AP = 0;
  double setup = 0;
  double solve = 0;
  double total = 0;
};

Figures figures_of(int problem, const compat::Outcome& outcome) {
  double nnz = 0;
  for (const LevelStatistics& level : outcome.statistics.levels)
    nnz += level.nonzeros + level.interpolation_nonzeros;
  const double setup = outcome.setup.wall;
  const double solve = outcome.solve.wall;
  return {nnz, nnz / setup, nnz / solve, nnz / (setup + (problem == 1 ? 1 : 3) * solve)};
}

std::string block(std::string_view heading, std::string_view name, double seconds) {
  return compat::timing_block(heading, name, seconds) + "\n";
}

std::string history_table(const SolveResult& result) {
  std::string text = "Iters     ||r||_2/||b||_2\n-----     ---------------\n";
  for (std::size_t k = 0; k < result.history.size(); ++k)
    text += fmt::format("{:5}     {:e}\n", k + 1, result.history[k]);
  return text + "\n";
}

std::string results(const Settings& settings, const compat::Outcome& outcome, const Figures& figures) {
  const int p = settings.problem;
  const std::string krylov = p == 1 ? "GMRES" : "PCG";
  // The label of problem 2's FOM_Solve names the iterations, but AMG2023's value leaves them out.
  return block(fmt::format("Problem {}: AMG Setup Time", p), krylov + " Setup", outcome.setup.wall) +
         fmt::format("FOM_Setup: nnz_AP / Setup Phase Time: {:e}\n\n", figures.setup) +
         (settings.print_history ? history_table(outcome.result) : "") +
         block(fmt::format("Problem {}: AMG-{} Solve Time", p, krylov), krylov + " Solve",
               outcome.solve.wall) +
         compat::iterations_and_residual(outcome.result) +
         fmt::format(
             "FOM_Solve: nnz_AP{} / Solve Phase Time: {:e}\n\n"
             "Figure of Merit (FOM): nnz_AP / (Setup Phase Time + {}Solve Phase Time) {:e}\n\n",
             p == 1 ? "" : " * iterations", figures.solve, p == 1 ? "" : "3 * ", figures.total);
}

void write_system(const Comm& world, const LinearSystem& system, const Array<double>& x) {
  world.collectively([&] {
    compat::write_ij_matrix("IJ.out.A", world.rank(), system.A);
    compat::write_ij_vector("IJ.out.b", world.rank(), system.A.first_row, system.b);
    compat::write_ij_vector("IJ.out.x0", world.rank(), system.A.first_row, std::vector<double>(x.size()));
    compat::write_ij_vector("IJ.out.x", world.rank(), system.A.first_row, x);
  });
}

}  // namespace

int run(const Comm& world, const std::vector<std::string>& arguments) {
  Settings settings;
  if (compat::asks_for_help(arguments)) return compat::show_help(world, program, flags_of(settings));
  const std::vector<std::string> unknown = compat::parse_flags(flags_of(settings), arguments);
  if (!unknown.empty()) {
    compat::warn(world, program,
                 fmt::format("warning: ignoring '{}' (see 'amg2023 -help')", fmt::join(unknown, " ")));
  }
  const Grid grid = grid_of(settings, world.size());
  compat::say(world, fmt::format("Running with these driver parameters:\n  Problem ID    = {}\n\n",
                                 settings.problem));

  std::optional<compat::PlacedSystem> system;
  std::unique_ptr<compat::Benchmark> benchmark;
  const compat::Seconds start = compat::time_of(world, [&] {
    benchmark = std::make_unique<compat::Benchmark>(world, program, method_of(settings), settings.additions);
  });
  compat::say(world,
              block("Hypre init times", "Hypre init", start.wall) +
                  fmt::format("  Laplacian_{}pt:\n    (Nx, Ny, Nz) = ({})\n    (Px, Py, Pz) = ({})\n\n",
                              settings.problem == 1 ? 27 : 7, fmt::join(grid.points(), ", "),
                              fmt::join(grid.ranks(), ", ")));
  const compat::Seconds building = compat::time_of(world, [&] {
    const Stencil stencil = stencil_of(settings.problem, grid);
    if (settings.print_system) {
      system.emplace(generate(world, grid, stencil, room_to_solve(world, benchmark->options())));
    } else {
      system.emplace(world, benchmark->options(), grid, stencil);
    }
  });

  const compat::Outcome outcome = benchmark->run(*system);
  compat::say(world, block("Generate Matrix", "Spatial Operator", building.wall + outcome.matrix_transfer) +
                         "  RHS vector has unit components\n  Initial guess is 0\n" +
                         block("IJ Vector Setup", "RHS and Initial Guess", outcome.vector_transfer));
  if (settings.print_stats) compat::say(world, benchmark->describe_hierarchy(*system));
  const Figures figures = figures_of(settings.problem, outcome);
  compat::say(world, results(settings, outcome, figures));
  if (settings.print_system) write_system(world, system->on_host(), outcome.x);
  return benchmark->conclude(outcome, {{"nnz_AP", figures.nnz_AP},
                                       {"fom_setup", figures.setup},
                                       {"fom_solve", figures.solve},
                                       {"figure_of_merit", figures.total}});
}

}  // namespace cairn::amg2023
