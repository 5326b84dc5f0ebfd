// cairn predict: a run that is not made.
#include <fmt/format.h>

#include "drivers/cli/problem_arguments.hpp"
#include "drivers/cli/solver_arguments.hpp"
#include "drivers/cli/text_report.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/model/commands.hpp"
#include "drivers/model/json_files.hpp"
#include "drivers/model/machine_arguments.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::model {
namespace {

constexpr const char* predict_examples = R"(Examples:
  cairn predict --machine h100.json --problem laplace -n 256
  cairn predict --machine h100.json --problem 27pt --size 1000 --ranks 64 512 4096
  cairn predict --machine h100.json --problem cloud -n 200 --ranks 100000 --latency-us 2 --network-gb-s 25)";

struct PredictArguments {
  MachineArguments machine;
  ProblemArguments problem;
  std::vector<std::int64_t> ranks{1};
  JsonArgument json;
  SolverArguments solver;
};

void check_ranks(const PredictArguments& given, const ProblemSpec& spec) {
  for (const std::int64_t ranks : given.ranks) {
    require(ranks >= 1 && ranks <= most_predicted_ranks,
            fmt::format("--ranks takes 1 to {}, not {}", most_predicted_ranks, ranks));
    require(spec.grid.on(static_cast<int>(ranks)).box(0).volume() < INT32_MAX,
            fmt::format("on {} ranks, a rank would have more than 2^31 - 2 rows", ranks));
  }
}

std::string forecast_text(const Machine& machine, const Forecast& forecast) {
  std::string text = fmt::format(
      "Modelled, not measured, for {}\nNetwork   {:.2f} us and {:.1f} GB/s per rank, "
      "{}{}\n\n{:>7}{:>12}{:>12}{:>12}{:>12}{:>12}"
      "{:>11}  {}\n",
      machine.gpu ? machine.card : fmt::format("the CPU with {} threads per rank", machine.threads),
      1e6 * machine.network.latency_seconds, machine.network.bytes_per_second / 1e9, forecast.network_source,
      !machine.gpu            ? ""
      : machine.gpu_aware_mpi ? "; MPI takes device buffers"
                              : "; halos are staged through the host",
      "ranks", "rows", "iterations", "setup s", "solve s", "memory", "messages", "limited by");
  for (const Prediction& scale : forecast.scales) {
    text += fmt::format("{:>7}{:>12.4g}{:>12}{:>12.4g}{:>12.4g}{:>12}{:>11.0f}  {}{}\n", scale.ranks,
                        scale.levels[0].rows, scale.iterations, scale.setup.total(), scale.solve.total(),
                        bytes_text(scale.peak_bytes), scale.messages_per_cycle, scale.all().limit(),
                        scale.peak_bytes > forecast.capacity_bytes ? "; does not fit" : "");
  }
  return text +
         fmt::format(
             "\nMemory and messages per cycle are the busiest rank's. In {}, a rank has room for -n {}.\n",
             bytes_text(forecast.capacity_bytes), forecast.largest_side);
}

int run_predict(const Comm& world, const PredictArguments& given) {
  const ProblemSpec spec = given.problem.spec();
  const Options options = given.solver.options(world);
  check_ranks(given, spec);
  const Machine machine = given.machine.machine(options);

  Forecast forecast{given.machine.network_source(machine)};
  const Offset limit = make_config(options.values()).device_memory;
  forecast.capacity_bytes = machine.gpu && limit > 0 ? 1.0 * limit : machine.main_space().capacity_bytes;
  Predictor predictor(machine, spec, options);
  for (const std::int64_t ranks : given.ranks)
    forecast.scales.push_back(predictor.predict(spec.grid, static_cast<int>(ranks)));
  forecast.largest_side = predictor.largest_side(forecast.capacity_bytes);

  const std::string problem = describe(spec, forecast.scales[0].ranks);
  Console(world).print(fmt::format("Matrix    {}\n{}", problem, forecast_text(machine, forecast)));
  write_forecast(world, given.json, problem, options, machine, forecast);
  return exit_status::success;
}

}  // namespace

Command predict_command() {
  const auto given = std::make_shared<PredictArguments>();
  Command command{
      .name = "predict",
      .summary = "Model a run's iterations, time and memory from a machine profile",
      .examples = predict_examples,
      .arguments = {{"--ranks", &given->ranks, "One rank count or several (default: 1)", "N ..."}},
      .run = [given](const Comm& world) { return run_predict(world, *given); }};
  given->machine.add_to(command);
  given->problem.add_to(command);
  given->json.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn::model
