#include "drivers/amg2006/amg2006.hpp"

#include <fmt/format.h>

#include "drivers/amg2006/workload.hpp"
#include "drivers/common/output_file.hpp"
#include "drivers/common/room.hpp"
#include "drivers/compat/benchmark.hpp"
#include "drivers/compat/output.hpp"

namespace cairn::amg2006 {
namespace {

constexpr const char* program = "amg2006";

std::string block(std::string_view heading, std::string_view name, const compat::Seconds& seconds) {
  return compat::timing_block(heading, name, seconds.wall) +
         fmt::format("  cpu clock time  = {:f} seconds\n", seconds.cpu);
}

std::string results(const compat::Outcome& outcome, double figure_of_merit) {
  // Log parsers know these two names alone.
  const std::string krylov = outcome.result.krylov == "gmres" ? "GMRES" : "PCG";
  return block("Setup phase times", krylov + " Setup", outcome.setup) +
         block("Solve phase times", krylov + " Solve", outcome.solve) +
         "\nAMG Sequoia Benchmark version 1.0\n" + compat::iterations_and_residual(outcome.result) +
         fmt::format("System Size * Iterations / Solve Phase Time: {:e}\n\n", figure_of_merit);
}

}  // namespace

int run(const Comm& world, const std::vector<std::string>& arguments) {
  if (Settings unused; compat::asks_for_help(arguments))
    return compat::show_help(world, program, flags_of(unused));
  const Settings settings = parse_settings(arguments);
  std::optional<ProtectedInputs> inputs;
  world.collectively([&] { inputs.emplace(std::vector{settings.input.value_or(default_input)}); });
  for (const std::string& flag : idle_flags(settings))
    compat::warn(world, program, "note: " + flag + " has no effect on this problem");
  const std::unique_ptr<Workload> workload = make_workload(world, settings);
  world.checkpoint();

  std::optional<compat::PlacedSystem> system;
  compat::Benchmark benchmark(world, program, method_of(settings.solver), settings.additions);
  compat::say(world, workload->title());
  compat::Seconds building = compat::time_of(world, [&] {
    if (settings.print_system) {
      system.emplace(workload->build(room_to_solve(world, benchmark.options())));
    } else {
      system.emplace(workload->place(benchmark.options()));
    }
  });
  if (settings.print_system) workload->write_system(system->on_host());

  const compat::Outcome outcome = benchmark.run(*system);
  building.wall += outcome.matrix_transfer + outcome.vector_transfer;
  compat::say(world, block(workload->phase(), workload->phase(), building));
  if (settings.print_stats) compat::say(world, benchmark.describe_hierarchy(*system));
  const double figure = 1.0 * system->global_rows() * outcome.result.iterations / outcome.solve.wall;
  compat::say(world, results(outcome, figure));
  if (settings.print_system) workload->write_solution(outcome.x);
  return benchmark.conclude(outcome, {{"figure_of_merit", figure}});
}

}  // namespace cairn::amg2006
