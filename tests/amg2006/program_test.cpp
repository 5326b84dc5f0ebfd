// amg2006 as a job script sees it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>

#include "cairn/cairn.hpp"
#include "drivers/amg2006/amg2006.hpp"
#include "ring_text.hpp"
#include "tests/amg2006/transcript.hpp"

namespace cairn::amg2006 {
namespace {

using testing::HasSubstr;
using transcript::world;

class Amg2006 : public testing::Test {
 protected:
  static transcript::Transcript run(const std::string& arguments) {
    return transcript::run(amg2006::run, arguments);
  }
  static std::string ring() {
    if (world().rank() == 0) std::ofstream("ring.in") << ring_text;
    return fmt::format("-P 1 {} 1 -in ring.in", world().size());
  }

  static void expect_all_solvers_to_converge(const std::string& problem, const std::string& device) {
    for (int solver = 0; solver <= 6; ++solver) {
      const auto output = run(fmt::format("{} -solver {} -maxiter 2000 -device {}", problem, solver, device));
      EXPECT_EQ(output.status, 0) << problem << ", solver " << solver << ": " << output.err;
      EXPECT_LT(output.number("Residual Norm ="), 1e-6);
      EXPECT_THAT(output.out, HasSubstr(solver >= 3 && solver <= 5 ? "GMRES Solve:" : "PCG Solve:"));
      if (solver % 3 != 2) {
        EXPECT_LT(output.number("Iterations ="), 25) << problem << ", solver " << solver;
      }
    }
  }

  const transcript::Scratch scratch;
};

TEST_F(Amg2006, EverySolverConvergesOnTheHostAndOnAnEmulatedDevice) {
  expect_all_solvers_to_converge(ring() + " -r 2 1 2", "cpu");
  expect_all_solvers_to_converge("-27pt -n 6 4 4", "checking");
}

using Amg2006OnGpu = Amg2006;
TEST_F(Amg2006OnGpu, EverySolverConverges) {
  if (world().any(!gpu_available())) GTEST_SKIP() << "there is no GPU";
  expect_all_solvers_to_converge("-27pt -n 24 24 24", "gpu");
  expect_all_solvers_to_converge(ring() + " -r 4 4 4", "gpu");
}

TEST_F(Amg2006, ACubeRunPrintsItsTitleAndThreeBlocks) {
  const auto output = run("-jumps -laplace -n 4 5 6 -c 1 2 0.5 -device cpu");
  EXPECT_THAT(output.out,
              testing::StartsWith(fmt::format(
                  "  3D 7-point Laplace problem on a cube\n  (nx_global, ny_global, nz_global) = (4, {}, 6)\n"
                  "  (Px, Py, Pz) = (1, {}, 1)\n  (cx, cy, cz) = (1.000000, 2.000000, 0.500000)\n"
                  "{:=<45}\nSetup matrix and rhs:\n",
                  5 * world().size(), world().size(), "")));
  EXPECT_EQ(output.shape().size(), 4 + 3 * 6 + 4);
  EXPECT_THAT(transcript::split(output.err, '\n'),
              testing::ElementsAre(
                  testing::StartsWith(fmt::format("amg2006: ran on the CPU, with {} rank", world().size()))));
}

TEST_F(Amg2006, TheFigureOfMeritCountsEveryRow) {
  const auto output = run(ring() + " -b 2 2 1 -tol 1e-9 -json run.json");
  const transcript::Transcript json{.out = transcript::contents("run.json")};
  const double figure =
      144 * 4 * world().size() * output.number("Iterations =") / json.number("\"solve_seconds\":");
  EXPECT_NEAR(output.number("Solve Phase Time:") / figure, 1, 1e-6);
  EXPECT_NEAR(output.number("wall clock time =", 2), json.number("\"solve_seconds\":"), 1e-6);
  EXPECT_LT(json.number("\"relative_residual\":"), 1e-9);
}

TEST_F(Amg2006, AnUnconvergedRunPrintsItsLinesAndSaysSo) {
  const auto output = run("-laplace -solver 2 -maxiter 3");
  EXPECT_EQ(output.status, 1);
  EXPECT_EQ(output.number("Iterations ="), 3);
  EXPECT_THAT(output.out, HasSubstr("System Size * Iterations"));
  EXPECT_THAT(output.err, HasSubstr("not converged"));
}

TEST_F(Amg2006, SizesThatBreakTheOriginalConverge) {
  const std::vector<std::string> alone = {"-jumps -n 24 24 24", "-jumps -n 34 34 34", "-laplace -n 1 1 1"};
  for (const std::string& arguments :
       world().size() == 1 ? alone : std::vector<std::string>{"-laplace -n 10 1 10"}) {
    const auto output = run(arguments);
    EXPECT_EQ(output.status, 0) << arguments;
    EXPECT_LT(output.number("Iterations ="), 10) << arguments;
  }
}

TEST_F(Amg2006, MistakesEndWithOneMessageAndStatus2) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-lapalce", "unknown argument '-lapalce'"},
      {"-laplace -n 4 4", "write -n NX NY NZ"},
      {"-r 2 2 -rhsone", "write -r RX RY RZ"},
      {"-laplace -n 4 0 4", "'0' is not a whole number from 1"},
      {"-laplace -c 1 nan 1", "'nan' is not a finite number"},
      {"-laplace -solver 7", "from 0 to 6"},
      {"-laplace -tol x", "-tol x: "},
      {"-laplace -P 5 1 1", "-P 5 1 1 does not match"},
      {"-laplace -json missing/run.json", "missing/run.json"},
      {ring() + " -P 5 1 1", "is for 5 ranks"},
      {"-in missing", "cannot read missing: No such file"},
      {"-in .", "cannot read .: Is a directory"},
      {"", "It comes with LLNL's AMG2006"}};
  for (const auto& [arguments, message] : cases) {
    const auto output = run(arguments);
    EXPECT_EQ(output.status, 2) << arguments;
    EXPECT_EQ(output.out, "");
    EXPECT_THAT(transcript::split(output.err, '\n'), testing::ElementsAre(HasSubstr(message)));
  }
}

TEST_F(Amg2006, TheInputIsNeverOverwritten) {
  const std::string problem = ring();
  if (world().rank() == 0) std::filesystem::create_symlink("ring.in", "link");
  for (const char* output : {" -json ring.in", " -json ./link"}) {
    const auto refusal = run(problem + output);
    EXPECT_EQ(refusal.status, 2) << output;
    EXPECT_THAT(refusal.err, HasSubstr("would overwrite the input"));
    EXPECT_EQ(transcript::contents("ring.in"), ring_text);
  }
}

TEST_F(Amg2006, ASystemTooLargeIsRefusedBeforeItIsBuilt) {
  EXPECT_EQ(run("-27pt -n 100000 100000 100000").status, 3);
}

TEST_F(Amg2006, HelpWinsAndIdleFlagsAreNoted) {
  EXPECT_THAT(run("-laplace -help").out, HasSubstr("Usage: amg2006"));
  const auto output = run("-laplace -n 3 3 3 -r 2 2 2 -r 3 3 3");
  EXPECT_EQ(output.status, 0);
  EXPECT_THAT(output.err, HasSubstr("-r has no effect"));
}

}  // namespace
}  // namespace cairn::amg2006
