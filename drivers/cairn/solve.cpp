// cairn solve: one setup, and one solve for each right-hand side.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "drivers/cairn/commands.hpp"
#include "drivers/cli/json_report.hpp"
#include "drivers/cli/matrix_arguments.hpp"
#include "drivers/cli/solver_arguments.hpp"
#include "drivers/cli/text_report.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/output_file.hpp"
#include "drivers/common/program.hpp"
#include "drivers/common/room.hpp"
#include "drivers/io/read.hpp"
#include "drivers/io/write.hpp"
#include "drivers/model/commands.hpp"

namespace cairn {
namespace {

constexpr const char* examples = R"(Examples:
  cairn solve --problem laplace -n 100
  mpirun -np 8 cairn solve --problem 27pt --size 400 --json run.json
  cairn solve --problem laplace -n 128 -c 1 1 0.001 --device cpu --precision double
  mpirun -np 4 cairn solve --matrix A.mtx --rhs b.mtx --tol 1e-10 --out x.mtx
  cairn solve --matrix IJ.out.A --rhs IJ.out.b --guess x.mtx

Exit status: 0 converged, 1 not converged, 2 bad input or usage, 3 out of memory or a device fault.)";

struct SolveArguments {
  MatrixArguments matrix;
  std::string rhs;
  std::string guess;
  std::string out;
  std::string machine;
  bool benchmark = false;
  JsonArgument json;
  SolverArguments solver;
};

struct Inputs {
  LocalRows A;
  Vectors b;
  Vectors x;  // The guesses, or unset.
};

// --out may replace --guess: that is how a solve is continued.
void check_outputs(const Comm& world, const SolveArguments& given) {
  given.json.require_writable(world);
  world.collectively([&] {
    if (world.rank() != 0) return;
    if (!given.out.empty()) require_writable(given.out);
    const std::string& config = given.solver.config_path();
    require_apart("--out", given.out, {given.matrix.path(), given.rhs, config, given.machine});
    require_apart("--json", given.json.path(),
                  {given.matrix.path(), given.rhs, config, given.guess, given.out, given.machine});
  });
}

Inputs load_inputs(const Comm& world, const SolveArguments& given, const Options& options) {
  Inputs inputs;
  world.collectively([&] {
    LinearSystem system = given.matrix.load(world, options);
    inputs.A = std::move(system.A);
    inputs.b.push_back(given.benchmark ? right_hand_side(inputs.A, RightHandSide::hashed)
                                       : std::move(system.b));
    const RoomCheck room = room_for_vectors(world);
    if (!given.rhs.empty()) inputs.b = read_vectors(world, given.rhs, inputs.A, room);
    if (given.guess.empty()) {
      for (const Array<double>& b : inputs.b) inputs.x.emplace_back(b.size());
      return;
    }
    inputs.x = read_vectors(world, given.guess, inputs.A, room);
    if (inputs.x.size() != inputs.b.size()) {
      throw Error(Fault::bad_input,
                  fmt::format("{}: the guess and the right-hand side have {} and {} columns", given.guess,
                              inputs.x.size(), inputs.b.size()));
    }
  });
  return inputs;
}

// Grows the memory pool and loads the kernels.
void warm_up(Solver& solver, const Inputs& inputs) {
  solver.setup(inputs.A.matrix(/*borrow=*/true));
  Array<double> x(inputs.b[0].size());
  solver.solve(inputs.b[0].data(), x.data());
}

// The verdict and residual of the worst solve, with the iterations and times of all.
SolveResult combine(const std::vector<SolveResult>& solves) {
  const auto badness = [](const SolveResult& solve) {
    return std::tuple(!solve.converged, std::isnan(solve.relative_residual), solve.relative_residual);
  };
  const auto worst = std::ranges::max_element(solves, {}, badness);
  SolveResult all = *worst;
  for (const SolveResult& solve : solves) {
    if (&solve == &*worst) continue;
    all.iterations += solve.iterations;
    all.seconds += solve.seconds;
    all.transfer_seconds += solve.transfer_seconds;
  }
  return all;
}

std::vector<SolveResult> solve_each(Solver& solver, Inputs& inputs, Guess guess, Console& console) {
  std::vector<SolveResult> solves;
  for (std::size_t k = 0; k < inputs.b.size(); ++k) {
    solves.push_back(solver.solve(inputs.b[k].data(), inputs.x[k].data(), Memory::host, guess));
    console.print(
        result_text(inputs.b.size() == 1 ? "Result" : fmt::format("Result {}", k + 1), solves.back()));
  }
  return solves;
}

Json report_json(const std::string& matrix, const Options& options, const Statistics& statistics,
                 const std::vector<SolveResult>& solves, const LedgerSummary& ledger) {
  const SolveResult all = combine(solves);
  Json report = json_header("solve");
  report["matrix"] = matrix;
  report.update(result_json(all));
  report["transfer_seconds"] = statistics.transfer_seconds + all.transfer_seconds;
  report.update(statistics_json(statistics));
  report["options"] = options_json(options);
  for (const SolveResult& solve : solves) report["solves"].push_back(result_json(solve));
  report.update(ledger_json(ledger));
  return report;
}

int run_solve(const Comm& world, const SolveArguments& given) {
  const std::string matrix = given.matrix.describe(world.size());
  const Options options = given.solver.options(world, model::options_for_machine(world, given.machine));
  check_outputs(world, given);

  Console console(world);
  Inputs inputs;  // Outlives the solver, which borrows A.
  Solver solver(world.handle(), options);
  solver.on_progress([&](std::string_view text) { console.progress(text); });
  console.print(fmt::format("Matrix    {}\n", matrix));
  console.progress(given.matrix.path().empty() ? "generating the matrix" : "reading the matrix");
  inputs = load_inputs(world, given, options);
  if (given.benchmark) warm_up(solver, inputs);
  solver.setup(inputs.A.matrix(/*borrow=*/true));
  console.print(setup_text(solver.statistics()));

  const std::vector<SolveResult> solves =
      solve_each(solver, inputs, given.guess.empty() ? Guess::zero : Guess::given, console);
  const SolveResult all = combine(solves);
  const Statistics statistics = solver.statistics();
  const LedgerSummary ledger = summarise(world, statistics.ledger, solves);
  console.print(fmt::format("\n{}\n{}", levels_text(statistics), costs_text(statistics, all, ledger)));

  if (!given.out.empty()) {
    console.progress("writing x");
    write_vectors(
        world, given.out, inputs.x,
        all.converged ? "" : fmt::format("Not converged: relative residual {:.3e}", all.relative_residual));
  }
  given.json.write(world, report_json(matrix, options, statistics, solves, ledger));
  return all.converged ? exit_status::success : exit_status::not_converged;
}

}  // namespace

Command solve_command() {
  const auto given = std::make_shared<SolveArguments>();
  Command command{.name = "solve",
                  .summary = "Solve A x = b for a generated problem or a matrix from a file",
                  .examples = examples,
                  .run = [given](const Comm& world) { return run_solve(world, *given); }};
  given->matrix.add_to(command);
  command.arguments.insert(
      command.arguments.end(),
      {{"--rhs", &given->rhs, "b, one column a right-hand side (default: all ones)", "FILE", "Problem"},
       {"--guess", &given->guess, "The first x, one column a right-hand side (default: zero)", "FILE",
        "Problem"},
       {"--out", &given->out, "Write x as a Matrix Market array", "FILE"},
       {"--machine", &given->machine, "Set host-rows and rows-per-rank from a cairn calibrate profile",
        "FILE"},
       {"--benchmark", &given->benchmark,
        "As in cairn bench: a first run to warm up, and its b unless --rhs"}});
  given->json.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn
