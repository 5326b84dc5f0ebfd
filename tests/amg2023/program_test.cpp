// amg2023 as a job script sees it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <sstream>

#include "cairn/cairn.hpp"
#include "drivers/amg2023/amg2023.hpp"
#include "linalg/exec/types.hpp"
#include "tests/amg2006/transcript.hpp"

namespace cairn::amg2023 {
namespace {

using testing::HasSubstr;
using transcript::contents;
using transcript::Transcript;
using transcript::world;

class Amg2023 : public testing::Test {
 protected:
  static Transcript run(const std::string& arguments) { return transcript::run(amg2023::run, arguments); }
  static Transcript json_of(const std::string& arguments) {
    const Transcript output = run(arguments + " -json run.json");
    EXPECT_EQ(output.status, 0) << arguments << ": " << output.err;
    return {.out = contents("run.json")};
  }

  const transcript::Scratch scratch;
};

std::string block(const std::string& heading, const std::string& name) {
  return fmt::format("{0:=<45}\n{1}:\n{0:=<45}\n{2}:\n  wall clock time = # seconds\n", "", heading, name);
}

TEST_F(Amg2023, PrintsTheLinesOfTheOriginal) {
  for (const int p : {1, 2}) {
    const Transcript output = run(fmt::format("-problem {} -n 8 7 6 -keepT -dev_pool_size 8", p));
    const std::string K = p == 1 ? "GMRES" : "PCG";
    const std::string expected =
        fmt::format("Running with these driver parameters:\n  Problem ID    = {}\n", p) +
        block("Hypre init times", "Hypre init") +
        fmt::format("  Laplacian_{}pt:\n    (Nx, Ny, Nz) = ({}, 7, 6)\n    (Px, Py, Pz) = ({}, 1, 1)\n",
                    p == 1 ? 27 : 7, 8 * world().size(), world().size()) +
        block("Generate Matrix", "Spatial Operator") +
        "  RHS vector has unit components\n  Initial guess is 0\n" +
        block("IJ Vector Setup", "RHS and Initial Guess") +
        block(fmt::format("Problem {}: AMG Setup Time", p), K + " Setup") +
        "FOM_Setup: nnz_AP / Setup Phase Time: #\n" +
        block(fmt::format("Problem {}: AMG-{} Solve Time", p, K), K + " Solve") +
        fmt::format("Iterations = {}\nFinal Relative Residual Norm = #\n", output.number("Iterations =")) +
        (p == 1 ? "FOM_Solve: nnz_AP / Solve Phase Time: #\nFigure of Merit (FOM): nnz_AP / (Setup Phase "
                  "Time + Solve Phase Time) #"
                : "FOM_Solve: nnz_AP * iterations / Solve Phase Time: #\n"
                  "Figure of Merit (FOM): nnz_AP / (Setup Phase Time + 3 * Solve Phase Time) #");
    EXPECT_THAT(output.shape(), testing::ElementsAreArray(transcript::split(expected, '\n')));
    EXPECT_EQ(output.status, 0);
    EXPECT_THAT(output.err, testing::StartsWith(gpu_available() ? "amg2023: ran on the GPU ("
                                                                : "amg2023: ran on the CPU"));
  }
}

TEST_F(Amg2023, FiguresOfMeritFollowFromTheLevelsAndTimes) {
  for (const int p : {1, 2}) {
    const Transcript output = run(fmt::format("-problem {} -n 14 14 14 -json run.json", p));
    const Transcript json{.out = contents("run.json")};
    double nnz = 0;  // The first match is the matrix's own count, which level 0 repeats.
    for (int n = 1; !std::isnan(json.number("nonzeros\":", n)); ++n) nnz += json.number("nonzeros\":", n);
    const double setup = json.number("\"setup_seconds\":");
    const double solve = json.number("\"solve_seconds\":");
    EXPECT_GT(nnz, json.number("nonzeros\":"));
    EXPECT_NEAR(output.number("Setup Phase Time:") * setup / nnz, 1, 1e-6);
    EXPECT_NEAR(output.number("Solve Phase Time:") * solve / nnz, 1, 1e-6);
    EXPECT_NEAR(output.number("Solve Phase Time)") * (setup + (p == 1 ? 1 : 3) * solve) / nnz, 1, 1e-6);
  }
}

// All ranks' files, without their first lines.
std::istringstream body_of(const std::string& stem) {
  std::string text;
  for (int rank = 0; rank < world().size(); ++rank) {
    const std::string file = contents(fmt::format("{}.{:05}", stem, rank));
    text += file.substr(file.find('\n') + 1);
  }
  return std::istringstream(text);
}

TEST_F(Amg2023, ThePrintedSolutionSolvesThePrintedStencil) {
  for (const int p : {1, 2}) {
    ASSERT_EQ(run(fmt::format("-problem {} -n 4 4 4 -print", p)).status, 0);
    const Global first = Global{64} * world().rank();
    EXPECT_THAT(contents(fmt::format("IJ.out.A.{:05}", world().rank())),
                testing::StartsWith(fmt::format("{0} {1} {0} {1}\n{0} {0} ", first, first + 63)));
    std::map<Global, double> x;
    std::map<Global, double> residual;
    std::map<double, int> stencil;  // Of the inner point (1, 1, 1).
    Global i = 0;
    Global j = 0;
    double value = 0;
    for (auto file = body_of("IJ.out.x"); file >> i >> value;) x[i] = value;
    for (auto file = body_of("IJ.out.b"); file >> i >> value;) residual[i] = value;
    for (auto file = body_of("IJ.out.A"); file >> i >> j >> value;) {
      residual.at(i) -= value * x.at(j);
      if (i == 21) ++stencil[value];
    }
    const std::map<double, int> expected[] = {{{26, 1}, {-4, 6}, {-0.15, 12}, {-0.0125, 8}},
                                              {{6, 1}, {-1, 6}}};
    EXPECT_EQ(stencil, expected[p - 1]);
    double squares = 0;
    for (const auto& [row, r] : residual) squares += r * r;
    EXPECT_LT(std::sqrt(squares / (64 * world().size())), p == 1 ? 1.1e-12 : 1e-8);
  }
}

TEST_F(Amg2023, FlagsThatChooseAMethodReachTheSolver) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-interptype 3", R"("interpolation": "direct")"},
      {"-Pmx 7", R"("max-weights": "7")"},
      {"-rlx 6", R"("smoother": "symmetric-gauss-seidel")"},
      {"-rlx 3 -rlx 16", R"("smoother": "chebyshev")"},
      {"-k 5", R"("restart": "5")"},
      {"-mxrs 0.8", R"("max-row-sum": "0.8")"},
      {"-agg_nl 2 -problem 2", R"("aggressive-levels": "2")"},
      {"-exec_host", R"("device": "cpu")"}};
  for (const auto& [arguments, option] : cases) EXPECT_THAT(json_of(arguments).out, HasSubstr(option));
}

TEST_F(Amg2023, AllStatsListTheLevelsAndEachIteration) {
  const Transcript output = run("-problem 2 -n 14 14 14 -printallstats");
  EXPECT_GT(output.number("Num levels ="), 1);
  EXPECT_LT(output.number(fmt::format("\n{:5}     ", output.number("Iterations ="))), 1e-8);
}

TEST_F(Amg2023, MistakesAreNamed) {
  for (const auto& [arguments, message] :
       {std::pair{"-P 3 1 1", "Invalid number of processors or processor topology"},
        {"-problem 3", "from 1 to 2"},
        {"-rlx 30", "18 (l1-jacobi)"}}) {
    const Transcript output = run(arguments);
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.err, HasSubstr(message));
  }
  const Transcript output = run("-n 4 4 4 -caliper on");
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.err, HasSubstr("ignoring '-caliper on'"));
  EXPECT_EQ(run("-n 14 14 14 -maxiter 1").status, 1);
}

}  // namespace
}  // namespace cairn::amg2023
