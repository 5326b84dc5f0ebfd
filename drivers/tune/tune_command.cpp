#include "drivers/tune/tune_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "drivers/cli/json_report.hpp"
#include "drivers/cli/matrix_arguments.hpp"
#include "drivers/cli/solver_arguments.hpp"
#include "drivers/cli/text_report.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/output_file.hpp"
#include "drivers/common/program.hpp"
#include "drivers/tune/search.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::tuning {
namespace {

constexpr const char* tune_examples =
    R"(Solver options on the command line are held fixed; those from --config are where the search starts.

Examples:
  cairn tune --problem cloud -n 100 --seconds 20 --out tuned.json
  mpirun -np 4 cairn tune --matrix A.mtx --solves 50 --precision double --out tuned.json
  cairn solve --matrix A.mtx --config tuned.json)";

struct TuneArguments {
  MatrixArguments matrix;
  double seconds = 30;
  int solves = 1;
  std::string out;
  JsonArgument json;
  SolverArguments solver;
};

// Those that most often matter come first, since the budget may end before the last is refined.
std::vector<Axis> axes_from(const Options& options, const SolverArguments& given) {
  std::vector<Axis> axes{{"aggressive-levels", {"0", "1", "2"}},
                         {"strength", {"0.1", "0.25", "0.5", "0.7"}},
                         {"sweeps", {"1", "2", "3"}},
                         {"smoother", {"l1-jacobi", "jacobi", "chebyshev", "line"}},
                         {"max-weights", {"2", "3", "4", "6", "8"}},
                         {"multipass-sweeps", {"0", "1", "2"}},
                         {"interpolation", {"ext+e", "ext+i", "classical", "direct"}},
                         {"coarsest-size", {"32", "128", "512"}},
                         {"truncation", {"0", "0.1", "0.2", "0.3"}},
                         {"cycle", {"v", "f", "w"}},
                         {"max-row-sum", {"0.9", "1"}},
                         {"precision", {"mixed", "double"}},
                         {"method", {"classical", "aggregation"}},
                         {"preconditioner", {"amg", "diagonal"}}};
  std::erase_if(axes, [&](const Axis& axis) { return given.on_command_line(axis.name); });
  const Setting start = options.values();
  for (Axis& axis : axes) {
    std::erase(axis.values, start.at(axis.name));
    axis.values.insert(axis.values.begin(), start.at(axis.name));
  }
  return axes;
}

// The seconds of one setup and `solves` solves. Every rank gets the same figure.
class Stopwatch {
 public:
  Stopwatch(const Comm& world, const Options& options, const LinearSystem& system, int solves)
      : trials_(world.handle(), options, system), solves_(solves) {
    // Outside cost(), so that a matrix that the solver refuses ends the command with the reason.
    const Trial first = trials_.run();
    if (!first.result.converged) return;
    // A setting that needs so many iterations has lost, and need not use up the budget.
    const int limit = std::stoi(options.values().at("max-iterations"));
    trials_.set("max-iterations", std::to_string(std::min(limit, 10 * first.result.iterations + 50)));
  }

  double cost(const Setting& setting) {
    try {
      for (const auto& [name, value] : setting) trials_.set(name, value);
      const Trial trial = trials_.run();
      if (trial.result.converged) return trial.statistics.setup_seconds + solves_ * trial.result.seconds;
    } catch (const Error& error) {
      if (error.fault() == Fault::device) throw;  // Otherwise the setting does not suit or does not fit.
    }
    return failed_cost;
  }

 private:
  Trials trials_;
  int solves_;
};

std::string cost_text(double cost) {
  return cost < failed_cost ? fmt::format("{:.3f} ms", 1e3 * cost) : "no convergence";
}

std::string search_text(const SearchResult& found, int solves) {
  const auto failures = std::ranges::count(found.tried, failed_cost, &std::pair<Setting, double>::second);
  std::string text = fmt::format(
      "Tried     {} settings, of which {} failed; times are of one setup and {} solve{}\nStart     {}\n",
      found.tried.size(), failures, solves, solves == 1 ? "" : "s", cost_text(found.first_cost));
  if (found.cost == failed_cost) return text + "No setting converged, so none is written.\n";
  text += found.changes.empty() ? "Best      the start; nothing beat it by 2%"
                                : "Best      " + cost_text(found.cost);
  if (!found.changes.empty() && found.first_cost < failed_cost) {
    text += fmt::format(", {:.2f} times as fast", found.first_cost / found.cost);
  }
  if (!found.changes.empty()) text += "\nWith     ";
  for (const auto& [name, value] : found.changes) text += fmt::format(" --{} {}", name, value);

  text += fmt::format("\n\n{:<19}{:<12}{:<12}{:>10}\n", "option", "best", "against", "which adds");
  for (const Effect& effect : found.effects) {
    text += fmt::format("{:<19}{:<12}{:<12}{:>10}\n", effect.option, effect.value, effect.other_value,
                        std::isinf(effect.loss) ? "fails" : fmt::format("{:+.0f}%", 100 * effect.loss));
  }
  return text;
}

// JSON has no infinity, so the cost of a setting that failed is written as null.
Json search_json(const std::string& matrix, int ranks, int solves, const SearchResult& found,
                 const Setting& tuned) {
  const bool converged = found.cost < failed_cost;
  Json json = json_header("tune");
  json.update({{"matrix", matrix},
               {"ranks", ranks},
               {"solves", solves},
               {"converged", converged},
               {"start_seconds", found.first_cost},
               {"best_seconds", found.cost},
               {"options", converged ? Json(tuned) : Json()},
               {"effects", Json::array()}});
  for (const Effect& effect : found.effects) {
    json["effects"].push_back({{"option", effect.option},
                               {"value", effect.value},
                               {"against", effect.other_value},
                               {"loss", effect.loss}});
  }
  for (const auto& [changes, cost] : found.tried)
    json["tried"].push_back({{"changes", changes}, {"seconds", cost}});
  return json;
}

int run_tune(const Comm& world, const TuneArguments& given) {
  const std::string matrix = given.matrix.describe(world.size());
  Options options = given.solver.options(world);
  require(given.seconds > 0 && std::isfinite(given.seconds) && given.solves >= 1,
          "--seconds and --solves take positive numbers");

  Console console(world);
  console.print(fmt::format("Matrix    {}\n", matrix));
  const LinearSystem system = given.matrix.load(world, options);
  const double start = MPI_Wtime();
  Stopwatch stopwatch(world, options, system, given.solves);
  double least = failed_cost;
  const SearchResult found = search({
      .axes = axes_from(options, given.solver),
      .cost =
          [&](const Setting& setting) {
            const double cost = stopwatch.cost(setting);
            least = std::min(least, cost);
            console.progress(fmt::format("tuning: the best so far is {}", cost_text(least)));
            return cost;
          },
      .spent = [&] { return world.max(MPI_Wtime() - start) / given.seconds; },
  });
  console.print(search_text(found, given.solves));

  for (const auto& [name, value] : found.changes) options.set(name, value);
  // The pool and the timers are the business of the program that reads the file.
  Setting tuned = changed_from_defaults(options);
  tuned.erase("keep-pool");
  tuned.erase("timing");
  given.json.write(world, search_json(matrix, world.size(), given.solves, found, tuned));
  if (found.cost == failed_cost) return exit_status::not_converged;
  world.collectively([&] {
    if (world.rank() == 0 && !given.out.empty()) write_file(given.out, Json(tuned).dump(2) + "\n");
  });
  return exit_status::success;
}

}  // namespace

Command tune_command() {
  const auto given = std::make_shared<TuneArguments>();
  Command command{.name = "tune",
                  .summary = "Search for the fastest options for a problem or matrix",
                  .examples = tune_examples,
                  .run = [given](const Comm& world) { return run_tune(world, *given); }};
  given->matrix.add_to(command);
  command.arguments.insert(
      command.arguments.end(),
      {{"--seconds", &given->seconds, "The time budget", "S"},
       {"--solves", &given->solves, "Solves for each setup in your application", "N"},
       {"--out", &given->out, "Write the options, for --config and Options::read", "FILE"}});
  given->json.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn::tuning
