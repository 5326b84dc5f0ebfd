// cairn rehearse: the time of a job of many ranks, from one machine.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "drivers/cli/solver_arguments.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/rehearse/commands.hpp"
#include "drivers/rehearse/report.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::rehearsal {
namespace {

constexpr const char* rehearse_examples = R"(Examples:
  cairn rehearse --ranks 27 --problem laplace -n 200
  cairn rehearse --ranks 8 --problem cloud -n 128 --gpu-aware-mpi off --latency-us 15 --json run.json

Run it without mpirun. All the ranks must fit in this machine's memory together.)";

struct RehearseArguments {
  int ranks = 0;
  double latency_us = 5;
  double network_gb_s = 25;
  MatrixArguments matrix;
  JsonArgument json;
  SolverArguments solver;
};

int run_rehearse(const Comm& world, const RehearseArguments& given) {
  require_rehearsable(world, given.ranks);
  require(given.latency_us >= 0 && given.latency_us <= 1e5, "--latency-us takes a number from 0 to 100000");
  require(given.network_gb_s >= 1e-3, "--network-gb-s takes a number of at least 0.001");
  const std::string matrix = given.matrix.describe(given.ranks);
  const Options options = given.solver.options(world);

  Console console(world);
  console.print(fmt::format("Matrix    {}\n", matrix));
  const Rehearsal rehearsal =
      rehearse(world, given.matrix, options, given.ranks, {given.latency_us / 1e6, given.network_gb_s * 1e9},
               [&](std::string_view text) { console.progress(text); });
  console.print(report_text(rehearsal));
  given.json.write(world, report_json(matrix, rehearsal));
  return rehearsal.slowest().result.converged ? exit_status::success : exit_status::not_converged;
}

}  // namespace

Command rehearse_command() {
  const auto given = std::make_shared<RehearseArguments>();
  Command command{.name = "rehearse",
                  .summary = "Time a job of many ranks on this one machine, as a lower bound for a cluster",
                  .examples = rehearse_examples,
                  .run = [given](const Comm& world) { return run_rehearse(world, *given); }};
  command.arguments = {
      {.name = "--ranks",
       .target = &given->ranks,
       .help = "The job's ranks",
       .value_name = "N",
       .required = true},
      {"--latency-us", &given->latency_us, "What each exchange or collective takes at least", "TIME"},
      {"--network-gb-s", &given->network_gb_s, "The rate at which a rank receives", "RATE"}};
  given->matrix.add_to(command);
  given->json.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn::rehearsal
