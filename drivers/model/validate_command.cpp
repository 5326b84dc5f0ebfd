// cairn validate: predictions against real runs, or against rehearsals.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "drivers/cli/solver_arguments.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/common/room.hpp"
#include "drivers/model/commands.hpp"
#include "drivers/model/json_files.hpp"
#include "drivers/model/machine_arguments.hpp"
#include "drivers/rehearse/rehearsal.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::model {
namespace {

constexpr const char* validate_examples = R"(Examples:
  cairn calibrate --json machine.json && cairn validate --machine machine.json
  mpirun -np 64 cairn validate --machine machine.json --problems laplace jumps --sizes 128
  cairn validate --machine machine.json --ranks 27 --sizes 128 --latency-us 5 --network-gb-s 25)";

struct ValidateArguments {
  MachineArguments machine;
  std::vector<std::string> problems{"laplace", "27pt", "cloud"};
  std::vector<std::int64_t> sizes;
  int repeats = 3;
  int ranks = 0;  // To rehearse.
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

std::string header_text(int ranks, bool rehearsed) {
  std::vector<const char*> names{"iterations", "setup ms", "solve ms", "both ms", "memory MiB"};
  if (ranks > 1) names.insert(names.end(), {"messages", "their KiB", "collectives"});
  std::string text = fmt::format("Each {} figure, and the error of its prediction\nproblem  side",
                                 rehearsed ? "rehearsed" : "measured");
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

// What a job did, as its slowest or busiest rank saw it.
struct Outcome {
  Trial trial;
  std::vector<LedgerSummary> ranks;  // Of all ranks at once, or of each that was rehearsed.

  double most(double LedgerSummary::*figure) const { return std::ranges::max(ranks, {}, figure).*figure; }
};

Outcome real_run(const Comm& world, const ProblemSpec& spec, const Options& options, int repeats) {
  const LinearSystem system = generate(world, spec, room_to_solve(world, options));
  Trials trials(world.handle(), options, system);
  const Trial trial = median_after_first(repeats, [&] { return trials.run(); });
  return {trial, {summarise(world, trial.statistics.ledger, {trial.result})}};
}

Outcome rehearsed_run(const Comm& self, const ProblemArguments& problem, int ranks, Options options,
                      const Machine& machine) {
  if (machine.gpu) options.set("gpu-aware-mpi", machine.gpu_aware_mpi ? "on" : "off");
  const rehearsal::Rehearsal done = rehearsal::rehearse(
      self, MatrixArguments(problem), options, ranks,
      {machine.network.latency_seconds, machine.network.bytes_per_second}, [](std::string_view) {});
  Outcome outcome{static_cast<const Trial&>(done.slowest())};
  for (const rehearsal::RehearsedRank& rank : done.rehearsed)
    outcome.ranks.push_back(summarise(self, rank.run.statistics.ledger, {rank.run.result}));
  return outcome;
}

std::vector<Figure> figures_of(const Prediction& prediction, const Outcome& outcome) {
  const Trial& trial = outcome.trial;
  std::vector<Figure> figures{{"iterations", 1.0 * prediction.iterations, 1.0 * trial.result.iterations},
                              {"setup_seconds", prediction.setup.total(), trial.statistics.setup_seconds},
                              {"solve_seconds", prediction.solve.total(), trial.result.seconds},
                              {"total_seconds", prediction.all().total(), trial.seconds()},
                              {"peak_bytes", prediction.peak_bytes, 1.0 * peak_bytes(trial.statistics)}};
  if (prediction.ranks == 1) return figures;
  figures.insert(figures.end(),
                 {{"messages_per_cycle", prediction.messages_per_cycle,
                   outcome.most(&LedgerSummary::messages_per_cycle)},
                  {"message_bytes_per_cycle", prediction.message_bytes_per_cycle,
                   outcome.most(&LedgerSummary::message_bytes_per_cycle)},
                  {"collectives", prediction.collectives, outcome.most(&LedgerSummary::collectives)}});
  return figures;
}

std::vector<std::int64_t> sizes_to_check(const ValidateArguments& given, const Machine& machine) {
  std::vector<std::int64_t> sizes = given.sizes;
  if (sizes.empty() && given.ranks > 0) sizes = {machine.gpu ? 128 : 32};
  if (sizes.empty())
    sizes = machine.gpu ? decltype(sizes){64, 128, 200, 256} : decltype(sizes){64, 72, 96, 128};
  for (const std::int64_t side : sizes) {
    require(given.ranks > 1 || std::ranges::count(machine.samples, side, &Sample::side) == 0,
            fmt::format("the calibration ran size {}, so it would prove nothing", side));
  }
  return sizes;
}

int run_validate(const Comm& world, const ValidateArguments& given) {
  require(given.repeats >= 1, "--repeats must be at least 1");
  const bool rehearsed = given.ranks != 0;
  if (rehearsed) rehearsal::require_rehearsable(world, given.ranks);
  const int ranks = rehearsed ? given.ranks : world.size();
  const Machine machine = given.machine.machine(given.solver.options(world));
  const std::vector<std::int64_t> sizes = sizes_to_check(given, machine);
  const Options options = given.solver.options(world, Options().set("device", machine.gpu ? "gpu" : "cpu"));

  Console console(world);
  console.print(header_text(ranks, rehearsed));
  std::vector<Comparison> comparisons;
  bool converged = true;
  for (const std::string& name : given.problems) {
    std::optional<Predictor> predictor;
    for (const Global side : sizes) {
      const ProblemSpec spec{problem_named(name), {{side, side, side}, /*per_rank=*/rehearsed}};
      const Outcome outcome = rehearsed ? rehearsed_run(world, {name, side}, ranks, options, machine)
                                        : real_run(world, spec, options, given.repeats);
      Prediction prediction{ranks};
      world.collectively([&] {
        if (world.rank() != 0) return;
        if (!predictor) predictor.emplace(machine, spec, options);
        prediction = predictor->predict(spec.grid, ranks);
      });
      converged = converged && outcome.trial.result.converged;
      comparisons.push_back({name, side, figures_of(prediction, outcome), outcome.trial.statistics.levels});
      console.print(line_text(comparisons.back()));
    }
  }
  console.print(errors_text(comparisons));
  write_comparisons(world, given.json, machine, given.ranks, comparisons);
  return converged ? exit_status::success : exit_status::not_converged;
}

}  // namespace

Command validate_command() {
  const auto given = std::make_shared<ValidateArguments>();
  Command command{
      .name = "validate",
      .summary = "Set the model's predictions against real runs or rehearsals on this machine",
      .examples = validate_examples,
      .arguments = {{.name = "--problems",
                     .target = &given->problems,
                     .help = "Default: laplace 27pt cloud",
                     .choices = problem_names()},
                    {"--sizes", &given->sizes, "Points per side: in all, or per rank with --ranks", "N ..."},
                    {"--ranks", &given->ranks, "Rehearse so many ranks, in place of a real run", "N"},
                    {"--repeats", &given->repeats, "Runs after the first, of which the median counts", "N"}},
      .run = [given](const Comm& world) { return run_validate(world, *given); }};
  given->machine.add_to(command);
  given->json.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn::model
