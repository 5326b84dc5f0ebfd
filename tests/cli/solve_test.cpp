// The command line, and solves of inputs that the tests write.
#include <fmt/format.h>

#include <cmath>

#include "cairn/cairn.hpp"
#include "drivers/cli/ledger_summary.hpp"
#include "tests/cli/program_fixture.hpp"

namespace cairn {
namespace {

// The lines of a 7-point matrix on an n^3 grid in natural order, with indices from `base`.
std::string laplace_lines(int n, int base, const std::array<double, 3>& c = {1, 1, 1}) {
  std::string text;
  for (int i = 0; i < n * n * n; ++i) {
    text += fmt::format("{0} {0} {1}\n", i + base, 2 * (c[0] + c[1] + c[2]));
    for (int axis = 0, stride = 1; axis < 3; ++axis, stride *= n) {
      if (i / stride % n > 0)
        text += fmt::format("{0} {1} {2}\n{1} {0} {2}\n", i + base, i - stride + base, -c[axis]);
    }
  }
  return text;
}

std::string laplace_text(int n, const std::array<double, 3>& c = {1, 1, 1}) {
  const std::string lines = laplace_lines(n, 1, c);
  return fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n{2}", n * n * n,
                     std::ranges::count(lines, '\n'), lines);
}

using CommandLine = ProgramTest;

TEST_F(CommandLine, HelpShowsExamplesAndEverySolverOptionOnce) {
  const Outcome help = cairn({"solve", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_TRUE(mentions(help.out, {"mpirun -np 4 cairn solve", "--matrix FILE", "laplace|27pt|jumps|cloud"}));
  EXPECT_EQ(help.out.find("Examples:"), help.out.rfind("Examples:"));
  for (const OptionInfo& option : Options::describe())
    EXPECT_TRUE(mentions(help.out, {"--" + option.name + " "}));
  EXPECT_TRUE(mentions(cairn({"--help"}).out, {"solve", "Exit status"}));
  EXPECT_TRUE(mentions(cairn({"--version"}).out, {build_info().version, build_info().commit}));
}

TEST_F(CommandLine, AMistakeIsOneMessageAndStatusTwo) {
  expect_refusal(cairn({}), 2, {"no command"});
  expect_refusal(cairn({"slove"}), 2, {"slove"});
  expect_refusal(cairn({"solve"}), 2, {"--problem", "--matrix"});
  expect_refusal(cairn({"solve", "--problem", "lapalce", "-n", "4"}), 2, {"lapalce", "laplace"});
  expect_refusal(cairn({"solve", "--problem", "jumps", "-n", "4", "-c", "1", "1", "2"}), 2,
                 {"-c", "laplace only"});
  const std::vector<std::pair<Words, Words>> mistakes{
      {{}, {"-n", "--size"}},
      {{"-n", "4", "--size", "4"}, {"-n", "--size"}},
      {{"-n", "4", "4"}, {"one number or three"}},
      {{"-n", "0"}, {"0 0 0"}},
      {{"-n", "-4"}, {"-4"}},
      {{"-n", "4.5"}, {"4.5"}},
      {{"-n", "4", "-P", "5", "1", "1"}, {"-P 5 1 1", "rank"}},
      {{"-n", "4", "-P", "0", "0", "0"}, {"-P"}},
      {{"-n", "4", "-c", "1", "1", "nan"}, {"-c"}},
      {{"-n", "4", "--matrix", "A.mtx"}, {"--matrix"}},
      {{"-n", "4", "--tolerance", "1"}, {"--tolerance"}},
      {{"-n", "4", "--tol"}, {"--tol"}},
      {{"-n", "4", "--tol", "-1"}, {"tol", "-1"}},
      {{"-n", "4", "--tol", "1e-8x"}, {"tol", "1e-8x"}},
      {{"-n", "4", "--krylov", "cgs"}, {"cgs", "pcg"}},
      {{"-n", "4", "--rhs", ""}, {"--rhs", "empty"}},
      {{"-n", "4", "--config", path("absent")}, {"absent"}}};
  for (const auto& [tail, names] : mistakes) {
    Words arguments{"solve", "--problem", "laplace"};
    arguments.insert(arguments.end(), tail.begin(), tail.end());
    expect_refusal(cairn(arguments), 2, names);
  }
}

TEST_F(CommandLine, OutputsAreRefusedBeforeTheMatrixIsRead) {
  const std::string matrix = save("A.mtx", "not a matrix");
  for (const char* option : {"--out", "--json"}) {
    expect_refusal(cairn({"solve", "--matrix", matrix, option, path("absent/x")}), 2,
                   {"cannot write", "absent/x"});
    expect_refusal(cairn({"solve", "--matrix", matrix, option, path("./A.mtx")}), 2, {option, "overwrite"});
  }
  expect_refusal(cairn({"solve", "--matrix", matrix, "--out", path("x"), "--json", path("x")}), 2,
                 {"overwrite"});
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(CommandLine, ARefusedRunKeepsEarlierResults) {
  const std::string earlier = save("x.mtx", "earlier");
  const Outcome outcome =
      cairn({"solve", "--device", "cpu", "--matrix", save("A.mtx", "?"), "--out", earlier});
  expect_refusal(outcome, 2, {"A.mtx, line 1"});
  EXPECT_EQ(contents(earlier), "earlier");
}

TEST_F(CommandLine, WithNoGpuTheCpuRunsUnlessTheGpuIsDemanded) {
  if (gpu_available()) GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(mentions(cairn({"solve", "--problem", "laplace", "-n", "4"}).out, {"Device    cpu"}));
  const Outcome demanded = cairn({"solve", "--problem", "laplace", "-n", "4", "--device", "gpu"});
  EXPECT_GE(demanded.status, 2);
  expect_refusal(demanded, demanded.status, {"GPU"});
}

TEST_F(CommandLine, LedgersAreSummedOverRanksThatHaveDifferentRows) {
  std::vector<LedgerRow> ledger{
      {.phase = "solve", .stage = "halo", .messages = 10 * (world.rank() + 1L), .seconds = 1},
      {.phase = "setup", .stage = "rap", .messages = 500, .seconds = 3}};
  if (world.rank() + 1 == world.size())
    ledger.push_back({.phase = "transfer", .level = 2, .waits = 7, .seconds = 9});
  const LedgerSummary summary =
      summarise(world, ledger, {{.iterations = 3}, {.iterations = 1, .krylov = "bicgstab"}});
  EXPECT_EQ(summary.messages_per_cycle, 2 * world.size());
  if (world.rank() != 0) return;
  ASSERT_EQ(summary.rows.size(), 3);
  EXPECT_EQ(summary.rows[1].messages, 5 * world.size() * (world.size() + 1));
  EXPECT_EQ(summary.rows[2].level, 2);
  EXPECT_EQ(summary.rows[2].waits, 7);
  EXPECT_EQ(summary.share_of("halo"), 0.25);
}

using Solve = SolveTest;

TEST_P(Solve, AGeneratedProblemGivesItsSolutionAndAFullReport) {
  const Outcome outcome =
      solve({"--problem", "laplace", "--size", "014", "-P", "1", "1", std::to_string(world.size()), "-c", "1",
             "2", "0.5", "--coarsest-size", "20"});
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_TRUE(
      mentions(outcome.out, {"14 x 14 x 14", "converged in", "to device", "setup", "peak", GetParam()}));

  const PlainFile A(save("A.mtx", laplace_text(14, {1, 2, 0.5})));
  const double residual = relative_residual(A, solution(), Values(A.rows, 1));
  const nlohmann::json json = report();
  EXPECT_LE(residual, 1e-8);
  EXPECT_NEAR(json.at("relative_residual"), residual, 1e-3 * residual);
  EXPECT_EQ(json.at("format"), 1);
  EXPECT_EQ(json.at("rows"), A.rows);
  EXPECT_EQ(json.at("nonzeros"), A.values.size());
  EXPECT_EQ(json.at("ranks"), world.size());
  EXPECT_EQ(json.at("device"), GetParam());
  EXPECT_EQ(json.at("converged"), true);
  EXPECT_EQ(json.at("commit"), build_info().commit);
  EXPECT_EQ(json.at("options").at("coarsest-size"), "20");
  for (const char* key : {"iterations", "setup_seconds", "solve_seconds"}) EXPECT_GT(json.at(key), 0) << key;
  const bool gpu = GetParam() == "gpu";
  EXPECT_EQ(json.at("peak_device_bytes") > 0, gpu);
  EXPECT_EQ(json.at("pool_bytes") > 0, gpu);
  EXPECT_EQ(json.at("card").is_string(), gpu);
  EXPECT_EQ(json.at("gpu_map").empty(), !gpu);

  double nonzeros = 0;
  for (const nlohmann::json& level : json.at("levels")) {
    nonzeros += level.at("nonzeros").get<double>();
    for (const char* key : {"rows", "ranks", "place", "bytes_to_device", "bytes_to_host"})
      EXPECT_TRUE(level.contains(key));
  }
  EXPECT_GT(json.at("levels").size(), 1);
  EXPECT_NEAR(json.at("operator_complexity"), nonzeros / A.values.size(), 1e-12);
  EXPECT_EQ(json.at("messages_per_cycle") > 0, world.size() > 1);
  EXPECT_TRUE(json.at("communication_share").is_null());
}

TEST_P(Solve, EveryProblemConvergesEvenWithEmptyRanks) {
  for (const char* problem : {"laplace", "27pt", "jumps", "cloud"}) {
    const Outcome outcome = solve(
        {"--problem", problem, "--size", "3", "24", "14", "-P", std::to_string(world.size()), "1", "1"});
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_EQ(report().at("levels").at(0).at("ranks"), std::min(world.size(), 3));
    EXPECT_EQ(report().at("krylov"), "pcg");
  }
}

TEST_P(Solve, TimingGivesTheShareOfCommunication) {
  ASSERT_EQ(solve({"--problem", "laplace", "-n", "12", "--timing", "on"}).status, 0);
  const double share = report().at("communication_share");
  EXPECT_TRUE(share > 0 || world.size() == 1);
  EXPECT_LT(share, 1);
}

TEST_P(Solve, SeveralRightHandSidesShareOneSetupAndAGuessIsUsed) {
  const std::string matrix = save("A.mtx", laplace_text(10));
  Values expected = sines(3000);
  std::fill_n(expected.begin() + 1000, 1000, 0.0);
  Values b;
  for (auto column = expected.begin(); column != expected.end(); column += 1000) {
    std::ranges::copy(PlainFile(matrix).times({column, column + 1000}), std::back_inserter(b));
  }
  const std::string rhs = save("b.mtx", array_text(b, 3));
  const Outcome outcome = solve({"--matrix", matrix, "--rhs", rhs, "--coarsest-size", "20"});
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_LT(largest_error(solution(), expected), 1e-5);
  const nlohmann::json solves = report().at("solves");
  ASSERT_EQ(solves.size(), 3);
  EXPECT_EQ(solves[1].at("iterations"), 0);
  EXPECT_EQ(report().at("iterations"),
            solves[0].at("iterations").get<int>() + solves[2].at("iterations").get<int>());

  ASSERT_EQ(
      solve({"--matrix", matrix, "--rhs", rhs, "--guess", save("x0.mtx", array_text(expected, 3))}).status,
      0);
  EXPECT_EQ(report().at("iterations"), 0);
  expect_refusal(solve({"--matrix", matrix, "--guess", rhs}), 2, {"b.mtx", "3 and 1 columns"});

  // The zero column converges at once; the verdict is the worst one's.
  EXPECT_EQ(
      solve({"--matrix", matrix, "--rhs", rhs, "--coarsest-size", "20", "--max-iterations", "1"}).status, 1);
}

TEST_P(Solve, StoppingEarlyIsStatusOneWithTheTrueResidual) {
  const std::string matrix = save("A.mtx", laplace_text(10));
  const Outcome outcome = solve({"--matrix", matrix, "--max-iterations", "2", "--coarsest-size", "20"});
  ASSERT_EQ(outcome.status, 1) << outcome.out << outcome.err;
  EXPECT_TRUE(mentions(outcome.out, {"NOT converged after 2 iterations", "Cause"}));
  EXPECT_TRUE(mentions(contents(path("x.mtx")), {"% Not converged"}));
  EXPECT_EQ(report().at("converged"), false);
  EXPECT_NEAR(report().at("relative_residual"),
              relative_residual(PlainFile(matrix), solution(), Values(1000, 1)), 1e-12);
}

TEST_P(Solve, IjFilesGiveTheSameBitsAsMatrixMarket) {
  ASSERT_EQ(solve({"--matrix", save("A.mtx", laplace_text(8)), "--coarsest-size", "20"}).status, 0);
  const Values expected = solution();
  save("IJ.A.00000", "0 511 0 511\n" + laplace_lines(8, 0));
  ASSERT_EQ(solve({"--matrix", path("IJ.A"), "--coarsest-size", "20"}).status, 0);
  EXPECT_EQ(solution(), expected);
}

TEST_P(Solve, AConvertedSystemGivesTheSameBits) {
  const Words text{"--matrix", save("A.mtx", laplace_text(6)), "--rhs",
                   save("b.mtx", array_text(sines(432), 2))};
  ASSERT_EQ(solve(text).status, 0);
  const Values expected = solution();
  ASSERT_EQ(cairn({"convert", text[0], text[1], text[2], text[3], "--out", path("A.petsc")}).status, 0);
  ASSERT_EQ(solve({"--matrix", path("A.petsc")}).status, 0);
  EXPECT_EQ(solution(), expected);
  expect_refusal(cairn({"convert", "--matrix", path("A.petsc"), "--out", path("A.petsc")}), 2, {"overwrite"});
  expect_refusal(cairn({"convert", "--matrix", path("A.petsc"), "--out", path("B.mtx")}), 2, {"only PETSc"});
}

TEST_P(Solve, TheCommandLineOverridesTheConfigAndAReportsOptionsAreAConfig) {
  const std::string config = save("config.json", R"({"krylov": "gmres", "tol": 1e-2})");
  ASSERT_EQ(solve({"--problem", "27pt", "-n", "8", "--tol", "1e-10", "--config", config}).status, 0);
  const nlohmann::json first = report();
  EXPECT_EQ(first.at("krylov"), "gmres");
  EXPECT_LE(first.at("relative_residual"), 1e-10);
  ASSERT_EQ(
      solve({"--problem", "27pt", "-n", "8", "--config", save("again.json", first.at("options").dump())})
          .status,
      0);
  EXPECT_EQ(report().at("history"), first.at("history"));
}

TEST_P(Solve, ASizeThatCannotFitIsStatusThreeWithTheBytes) {
  for (const char* size : {"100000", "1000000000000000"}) {
    expect_refusal(solve({"--problem", "laplace", "-n", size}), 3, {"bytes"});
  }
  EXPECT_EQ(files_in_folder(), 0);
}

INSTANTIATE_TEST_SUITE_P(Cpu, Solve, testing::Values("cpu"));
INSTANTIATE_TEST_SUITE_P(Gpu, Solve, testing::Values("gpu"));

}  // namespace
}  // namespace cairn
