// cairn solve: one setup, and one solve for each right-hand side.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "drivers/cairn/commands.hpp"
#include "drivers/cairn/solve_inputs.hpp"
#include "drivers/cli/json_report.hpp"
#include "drivers/cli/solver_arguments.hpp"
#include "drivers/cli/text_report.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/program.hpp"
#include "drivers/io/write.hpp"
#include "drivers/model/commands.hpp"

namespace cairn {
namespace {

constexpr const char* solve_examples = R"(Examples:
  cairn solve --problem laplace -n 100
  mpirun -np 8 cairn solve --problem 27pt --size 400 --json run.json
  cairn solve --problem laplace -n 128 -c 1 1 0.001 --device cpu --precision double
  mpirun -np 4 cairn solve --matrix A.mtx --rhs b.mtx --tol 1e-10 --out x.mtx
  cairn solve --matrix K.mtx --rhs f.mtx --coordinates xyz.mtx
  cairn solve --matrix IJ.out.A --rhs IJ.out.b --guess x.mtx

Exit status: 0 converged, 1 not converged, 2 bad input or usage, 3 out of memory or a device fault.)";

struct SolveArguments {
  InputArguments inputs;
  std::string machine;
  JsonArgument json;
  SolverArguments solver;
};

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

std::vector<SolveResult> solve_each(Solver& solver, SolveInputs& inputs, Console& console) {
  std::vector<SolveResult> solves = inputs.solve(solver);
  for (const std::size_t k : below(solves.size()))
    console.print(result_text(solves.size() == 1 ? "Result" : fmt::format("Result {}", k + 1), solves[k]));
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
  const std::string matrix = given.inputs.matrix.describe(world.size());
  const Options options = given.solver.options(world, model::options_for_machine(world, given.machine));

  Console console(world);
  std::optional<SolveInputs> loaded;  // Outlives the solver, which borrows A.
  Solver solver(world.handle(), options);
  solver.on_progress([&](std::string_view text) { console.progress(text); });
  console.print(fmt::format("Matrix    {}\n", matrix));
  console.progress(given.inputs.matrix.path().empty() ? "generating the matrix" : "reading the matrix");
  SolveInputs& inputs = loaded.emplace(world, given.inputs, options);
  for (const std::string& note : inputs.notes()) console.print(fmt::format("Note      {}\n", note));
  inputs.hints().give_to(solver);
  if (const std::string path = given.solver.null_space_path(); !path.empty()) {
    solver.set_null_space(read_dense(world, path, inputs.share()).matrix());
  }
  if (given.inputs.benchmark) {  // A first run grows the memory pool and loads the kernels.
    solver.setup(inputs.matrix());
    inputs.warm_up(solver);
  }
  solver.setup(inputs.matrix());
  console.print(setup_text(solver.statistics()));

  const std::vector<SolveResult> solves = solve_each(solver, inputs, console);
  const SolveResult all = combine(solves);
  const Statistics statistics = solver.statistics();
  const LedgerSummary ledger = summarise(world, statistics.ledger, solves);
  console.print(fmt::format("\n{}\n{}", levels_text(statistics), costs_text(statistics, all, ledger)));

  if (!given.inputs.out.empty()) {
    console.progress("writing x");
    write_vectors(
        world, given.inputs.out, inputs.solutions(),
        all.converged ? "" : fmt::format("Not converged: relative residual {:.3e}", all.relative_residual));
  }
  Json report = report_json(matrix, options, statistics, solves, ledger);
  report["input_notes"] = inputs.notes();
  given.json.write(world, report);
  return all.converged ? exit_status::success : exit_status::not_converged;
}

}  // namespace

Command solve_command() {
  const auto given = std::make_shared<SolveArguments>();
  Command command{.name = "solve",
                  .summary = "Solve A x = b for a generated problem or a matrix from a file",
                  .examples = solve_examples,
                  .run = [given](const Comm& world) { return run_solve(world, *given); }};
  given->inputs.matrix.add_to(command);
  command.arguments.insert(
      command.arguments.end(),
      {{"--rhs", &given->inputs.rhs,
        "b, one column per right-hand side (default: the matrix file's, or all ones)", "FILE", "Problem"},
       {.name = "--guess",
        .target = &given->inputs.guess,
        .help = "The first x, one column per right-hand side (default: zero)",
        .value_name = "FILE",
        .group = "Problem",
        .continued_in = "--out"},
       {"--out", &given->inputs.out,
        "Write x as a Matrix Market array, or in binary to NAME.petsc or NAME.npy", "FILE"},
       {"--machine", &given->machine, "Set host-rows from a cairn calibrate profile", "FILE"},
       {"--benchmark", &given->inputs.benchmark,
        "As in cairn bench: a first run to warm up, and its b unless --rhs"}});
  given->json.add_to(command);
  given->solver.add_to(command);
  given->solver.allow_null_space_file(command);
  return command;
}

}  // namespace cairn
