// cairn bench: Cairn beside its peers, on the standard cases or on one matrix.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "drivers/bench/suite.hpp"
#include "drivers/bench/tables.hpp"
#include "drivers/cairn/bench_json.hpp"
#include "drivers/cairn/commands.hpp"
#include "drivers/cli/matrix_arguments.hpp"
#include "drivers/cli/solver_arguments.hpp"
#include "drivers/common/console.hpp"
#include "drivers/common/output_file.hpp"
#include "drivers/common/program.hpp"
#include "drivers/common/room.hpp"
#include "linalg/exec/require.hpp"

namespace cairn {
namespace {

constexpr const char* bench_examples = R"(Examples:
  cairn bench --json suite.json
  cairn bench --suite applications --files matrices
  mpirun -np 2 cairn bench --device cpu --cases laplace:100,27pt:80
  cairn bench --cases laplace,cloud --peers none --variant precision=double --stages --update
  mpirun -np 8 cairn bench --problem 27pt -n 128 -P 2 2 2

Exit status: 0 if Cairn always converged, 1 if not, 2 bad input or usage, 3 out of memory or a device fault.)";

constexpr double scale_on_cpu = 0.4;

struct BenchArguments {
  std::string suite;
  std::string folder;
  std::vector<std::string> cases;
  std::vector<double> scale;
  std::vector<std::string> peers;
  int repeats = 3;
  std::vector<std::string> variants;
  bool stages = false;
  bool update = false;
  MatrixArguments matrix;
  JsonArgument json;
  SolverArguments solver;
};

// A matrix that is yet to be made.
struct Fixture {
  std::string name;
  std::string description;
  std::function<LinearSystem()> load;
};

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::vector<std::string> words;
  for (const std::string& list : lists) {
    std::istringstream stream(list);
    for (std::string word; std::getline(stream >> std::ws, word, ',');) words.push_back(word);
  }
  return words;
}

// A peer that was asked for must be able to run. Without names, `notes` says which cannot and why.
std::vector<Peer> choose_peers(const Testbed& testbed, const std::vector<std::string>& names,
                               std::string& notes) {
  std::vector<Peer> chosen;
  if (names == std::vector<std::string>{"none"}) return chosen;
  const std::vector<Peer> known = all_peers();
  for (const std::string& name : names) {
    require(std::ranges::count(known, name, &Peer::name) == 1,
            fmt::format("unknown peer '{}': choose hypre, amgx or both, or none", name));
  }
  for (const Peer& peer : known) {
    if (!names.empty() && std::ranges::count(names, peer.name) == 0) continue;
    const std::string obstacle = peer.obstacle(testbed);
    require(obstacle.empty() || names.empty(), fmt::format("cannot run {}: {}", peer.name, obstacle));
    if (obstacle.empty()) chosen.push_back(peer);
    notes += fmt::format("{:<6} {}\n", peer.name, obstacle.empty() ? peer.version : "not run: " + obstacle);
  }
  return chosen;
}

LinearSystem with_benchmarks_b(const Comm& world, LinearSystem system) {
  world.collectively([&] { system.b = right_hand_side(system.A.share(), RightHandSide::hashed); });
  return system;
}

// Refuses a case that is too large now, and not after the others have run.
Fixture generated_fixture(const Testbed& testbed, const BenchArguments& given, const Options& options,
                          const std::string& text) {
  const Comm& world = testbed.world();
  const ProblemArguments& problem = given.matrix.problem();
  const double usual_scale = testbed.on_gpu() ? 1 : scale_on_cpu;
  ProblemSpec spec = case_named(text, given.scale.empty() ? usual_scale : given.scale[0]).spec;
  if (problem.given()) {
    require(text.find(':') == std::string::npos, fmt::format("'{}' does not go with -n or --size", text));
    spec.grid = problem.grid_for(spec.problem);
  }
  room_to_solve(world, options)(share_size(spec, world.rank(), world.size()));
  return {text, describe(spec, world.size()), [&world, spec] { return generate(world, spec); }};
}

Fixture stored_fixture(const Comm& world, const BenchArguments& given, const Options& options,
                       const std::string& name) {
  const CaseFiles files = files_of(given.folder, name);
  require(!files.matrix.empty(),
          fmt::format("{0} holds no {1}.petsc, {1}.npz or {1}.mtx", given.folder, name));
  require_apart("--json", given.json.path(), {files.matrix, files.matrix + ".info", files.coordinates});
  return {name, files.matrix, [&world, &options, files] {
            LoadedSystem loaded =
                read_system(world, files.matrix,
                            {room_to_solve(world, options), given_block_size(options), files.coordinates});
            return with_benchmarks_b(world, {std::move(loaded.A), {}, std::move(loaded.hints)});
          }};
}

// `notes` says which of a suite's cases are left out.
std::vector<Fixture> choose_fixtures(const Testbed& testbed, const BenchArguments& given,
                                     const Options& options, std::string& notes) {
  const Comm& world = testbed.world();
  const MatrixArguments& matrix = given.matrix;
  if (matrix.names_a_matrix()) {
    require(given.cases.empty() && given.suite.empty() && given.folder.empty() && given.scale.empty(),
            "--cases, --suite, --files and --scale do not go with --problem or --matrix");
    const std::string description = matrix.describe(world.size());
    return {{matrix.path().empty() ? description.substr(0, description.find_first_of(", ")) : "matrix",
             description, [&] { return with_benchmarks_b(world, matrix.load(world, options)); }}};
  }
  require(given.cases.empty() || given.suite.empty(), "--cases does not go with --suite");
  require(given.scale.size() <= 1 &&
              std::ranges::all_of(given.scale, [](double s) { return s > 0 && s <= 1000; }),
          "--scale takes one number above 0 and at most 1000");
  require(given.scale.empty() || !matrix.problem().given(), "--scale does not go with -n or --size");
  const std::vector<std::string> names = given.cases.empty()
                                             ? case_names(given.suite.empty() ? "model" : given.suite)
                                             : split_at_commas(given.cases);
  require(!names.empty(), "--cases names no case");
  require(given.folder.empty() || !std::ranges::all_of(names, is_generated),
          "--files has no effect, since all these cases are generated");
  std::vector<Fixture> fixtures;
  for (const std::string& name : names) {
    if (!is_generated(name) && !given.folder.empty()) {
      fixtures.push_back(stored_fixture(world, given, options, name));
    } else if (!is_generated(name) && given.cases.empty()) {
      notes += fmt::format("note   {} is left out, since it needs --files\n", name);
    } else {
      fixtures.push_back(generated_fixture(testbed, given, options, name));
    }
  }
  return fixtures;
}

BenchPlan make_plan(const BenchArguments& given, const Options& options, std::vector<Peer> peers) {
  require(given.repeats >= 1, "--repeats must be at least 1");
  const auto values = options.values();
  BenchPlan plan{
      .variants = {{"cairn", options}},
      .peers = std::move(peers),
      .rules = {{std::stod(values.at("tol")), std::stoi(values.at("max-iterations"))}, given.repeats},
      .stages = given.stages,
      .update = given.update};
  for (const std::string& changes : given.variants) plan.variants.push_back(parse_variant(options, changes));
  return plan;
}

int status_of(const Measurement& cairn) {
  const Run& run = cairn.result();
  if (!run.failure) return run.converged ? exit_status::success : exit_status::not_converged;
  return run.failure->fault() == Fault::bad_input ? exit_status::bad_input : exit_status::no_resources;
}

// A peer's trouble does not count.
int status_of(const std::vector<Contest>& contests) {
  int status = exit_status::success;
  for (const Contest& contest : contests) {
    for (const Measurement& variant : contest.variants) status = std::max(status, status_of(variant));
    if (contest.update) status = std::max(status, status_of(contest.update->update));
  }
  return status;
}

int run_bench(const Comm& world, const BenchArguments& given) {
  Options options = given.solver.options(world);
  Console console(world);
  const Testbed testbed(world, options);
  if (options.values().at("device") == "auto") options.set("device", testbed.on_gpu() ? "gpu" : "cpu");
  std::string notes = testbed.note().empty() ? "" : fmt::format("note   {}\n", testbed.note());
  BenchPlan plan = make_plan(given, options, choose_peers(testbed, split_at_commas(given.peers), notes));
  const std::vector<Fixture> fixtures = choose_fixtures(testbed, given, options, notes);

  console.print(fmt::format("cairn  {} on {}; the median of {} after a first run\n{}", build_info().version,
                            testbed.on_gpu() ? gpu_info(testbed.gpu()).name : "the CPU", given.repeats,
                            notes));
  const double rate = given.stages ? copy_rate(testbed) : 0;
  if (given.stages) console.print(fmt::format("A copy moves {:.0f} GB/s on each rank.\n", rate / 1e9));

  std::vector<Contest> contests;
  for (const Fixture& fixture : fixtures) {
    plan.rules.warm_up = testbed.on_gpu() && contests.empty();
    console.print(fmt::format("\n{}: {}\n", fixture.name, fixture.description));
    const LinearSystem system = fixture.load();
    console.print(measurement_header());
    contests.push_back(hold_contest(testbed, plan, {fixture.name, fixture.description}, system,
                                    [&](const Contest& contest, const Measurement& done) {
                                      console.print(measurement_lines(contest, done));
                                    }));
    if (!contests.back().ledger.empty()) console.print(stage_table(contests.back().ledger, rate));
  }
  console.print(summary(contests));
  given.json.write(world, bench_json(testbed, plan, contests, rate));
  return status_of(contests);
}

}  // namespace

Command bench_command() {
  const auto given = std::make_shared<BenchArguments>();
  Command command{
      .name = "bench",
      .summary = "Time setup and solve beside hypre and AmgX",
      .examples = bench_examples,
      .arguments = {{.name = "--suite",
                     .target = &given->suite,
                     .help = "The cases to run (default: model)",
                     .choices = {"model", "applications", "all"}},
                    {"--cases", &given->cases,
                     fmt::format("In place of a suite, some of {}; NAME:N for the size N",
                                 fmt::join(case_names("all"), ", ")),
                     "LIST"},
                    {"--files", &given->folder,
                     "Holds NAME.petsc, and perhaps NAME_xyz.mtx, for each case that is not generated",
                     "FOLDER"},
                    {"--scale", &given->scale,
                     fmt::format("Multiplies the cases' sides (default: 1 on a GPU, {} on the CPU)",
                                 scale_on_cpu),
                     "S"},
                    {"--peers", &given->peers, "hypre, amgx or none (default: all that can run)", "LIST"},
                    {"--repeats", &given->repeats, "Runs after the first", "N"},
                    {"--variant", &given->variants, "Also run Cairn with these options; may be repeated",
                     "NAME=VALUE,..."},
                    {"--stages", &given->stages, "Also show Cairn's time by stage and level"},
                    {"--update", &given->update, "Also time an update with new values against a full setup"}},
      .run = [given](const Comm& world) { return run_bench(world, *given); }};
  given->json.add_to(command);
  given->matrix.add_to(command);
  given->solver.add_to(command);
  return command;
}

}  // namespace cairn
