// cairn validate: predictions against real runs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "drivers/cli/solver_arguments.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/output_file.hpp"
#include "drivers/common/program.hpp"
#include "drivers/common/room.hpp"
#include "drivers/model/commands.hpp"
#include "drivers/model/json_files.hpp"

namespace cairn::model {
namespace {

constexpr const char* examples = R"(Examples:
  cairn calibrate --json machine.json && cairn validate --machine machine.json
  mpirun -np 64 cairn validate --machine machine.json --problems laplace jumps --sizes 128)";

struct ValidateArguments {
  std::string machine;
  std::vector<std::string> problems{"laplace", "27pt", "cloud"};
  std::vector<std::int64_t> sizes;
  int repeats = 3;
  JsonArgument json;
  SolverArguments solver;
};

std::string line_text(const Comparison& comparison) {
  std::string text = fmt::format("{:<8}{:>5}", comparison.problem, comparison.side);
  for (const Figure& figure : comparison.figures) {
    const double unit = figure.name.ends_with("seconds")           ? 1e-3
                        : figure.name.ends_with("bytes")           ? 0x1p20
                        : figure.name.starts_with("message_bytes") ? 0x1p10
                                                                   : 1;
    text += fmt::format("{:>11.5g}{:>+5.0f}%", figure.measured / unit, 100 * figure.error());
  }
  return text + "\n";
}

std::string header_text(int ranks) {
  std::vector<const char*> names{"iterations", "setup ms", "solve ms", "both ms", "memory MiB"};
  if (ranks > 1) names.insert(names.end(), {"messages", "their KiB"});
  std::string text = "Each measured figure, and the error of its prediction\nproblem  side";
  for (const char* name : names) text += fmt::format("{:>17}", name);
  return text + "\n";
}

std::string errors_text(const std::vector<Comparison>& comparisons) {
  std::string median = fmt::format("{:<13}", "median error");
  std::string worst = fmt::format("{:<13}", "worst");
  for (std::size_t k = 0; k < comparisons[0].figures.size(); ++k) {
    std::vector<double> errors(comparisons.size());
    std::ranges::transform(comparisons, errors.begin(),
                           [&](const Comparison& c) { return std::abs(c.figures[k].error()); });
    std::sort(errors.begin(), errors.end());
    median += fmt::format("{:>16.0f}%", 50 * (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]));
    worst += fmt::format("{:>16.0f}%", 100 * errors.back());
  }
  return median + "\n" + worst + "\n";
}

std::vector<Figure> figures_of(const Comm& world, const Prediction& prediction, const Trial& trial) {
  const LedgerSummary ledger = summarise(world, trial.statistics.ledger, {trial.result});
  std::vector<Figure> figures{{"iterations", 1.0 * prediction.iterations, 1.0 * trial.result.iterations},
                              {"setup_seconds", prediction.setup.total(), trial.statistics.setup_seconds},
                              {"solve_seconds", prediction.solve.total(), trial.result.seconds},
                              {"total_seconds", prediction.all().total(), trial.seconds()},
                              {"peak_bytes", prediction.peak_bytes, 1.0 * peak_bytes(trial.statistics)}};
  if (world.size() > 1) {
    figures.push_back({"messages_per_cycle", prediction.messages_per_cycle, ledger.messages_per_cycle});
    figures.push_back(
        {"message_bytes_per_cycle", prediction.message_bytes_per_cycle, ledger.message_bytes_per_cycle});
  }
  return figures;
}

std::vector<std::int64_t> sizes_to_check(const ValidateArguments& given, const Machine& machine) {
  std::vector<std::int64_t> sizes = given.sizes;
  if (sizes.empty())
    sizes = machine.gpu ? decltype(sizes){64, 128, 200, 256} : decltype(sizes){64, 72, 96, 128};
  for (const std::int64_t side : sizes) {
    if (std::ranges::count(machine.samples, side, &Sample::side) == 0) continue;
    throw Error(Fault::bad_input,
                fmt::format("the calibration ran size {}, so it would prove nothing", side));
  }
  return sizes;
}

int run_validate(const Comm& world, const ValidateArguments& given) {
  if (given.repeats < 1) throw Error(Fault::bad_input, "--repeats must be at least 1");
  given.json.require_writable(world);
  require_apart("--json", given.json.path(), {given.machine, given.solver.config_path()});
  const Machine machine = read_machine(given.machine);
  const std::vector<std::int64_t> sizes = sizes_to_check(given, machine);
  const Options options = given.solver.options(world, Options().set("device", machine.gpu ? "gpu" : "cpu"));

  Console console(world);
  console.print(header_text(world.size()));
  std::vector<Comparison> comparisons;
  bool converged = true;
  for (const std::string& name : given.problems) {
    for (const Global side : sizes) {
      const ProblemSpec spec{problem_named(name), {{side, side, side}, /*per_rank=*/false}};
      const LinearSystem system = generate(world, spec, room_to_solve(world, options));
      Prediction prediction;
      world.collectively([&] {
        if (world.rank() == 0)
          prediction = Predictor(machine, spec, world.size(), options).predict(spec.grid, world.size());
      });
      Trials trials(world.handle(), options, system);
      trials.run();
      const Trial trial = trials.median_of(given.repeats);
      converged = converged && trial.result.converged;
      comparisons.push_back({name, side, figures_of(world, prediction, trial), trial.statistics.levels});
      console.print(line_text(comparisons.back()));
    }
  }
  console.print(errors_text(comparisons));
  write_comparisons(world, given.json, machine, comparisons);
  return converged ? exit_status::success : exit_status::not_converged;
}

}  // namespace

Command validate_command() {
  const auto given = std::make_shared<ValidateArguments>();
  Command command{
      .name = "validate",
      .summary = "Set the model's predictions against real runs on this machine",
      .examples = examples,
      .arguments = {machine_argument(given->machine),
                    {.name = "--problems",
                     .target = &given->problems,
                     .help = "Default: laplace 27pt cloud",
                     .choices = problem_names()},
                    {"--sizes", &given->sizes, "Points a side, in all (default: four from 64 up)", "N ..."},
                    {"--repeats", &given->repeats, "Runs after the first, of which the median counts", "N"}},
      .run = [given](const Comm& world) { return run_validate(world, *given); }};
  given->json.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn::model
