// When a method is left to run, when it is replaced, and what a failed solve returns and says.
#include <algorithm>
#include <cmath>

#include "amg/solver/monitor.hpp"
#include "tests/verdict/support.hpp"

namespace cairn::tests {
namespace {

Vector weight(std::size_t rows) {
  Vector b(rows);
  for (const std::size_t i : below(rows)) b[i] = i % 2 == 0 ? 0 : -1;
  return b;
}

// Indefinite, with some twenty negative eigenvalues.
Rows shifted(int side) {
  Rows A = plane_laplacian(side);
  for (const int i : below(side * side)) A[i][i] -= 300.0 / (side * side);
  return A;
}

TEST(Monitor, PcgGoesOnWhileItsEnergyFallsAndStopsWhenItDoesNot) {
  const auto stopped_at = [](double decay) {
    Monitor monitor(1000, nullptr);
    monitor.aim(1, 1, 1e-8);
    while (monitor.count(1000, std::pow(decay, monitor.iterations())) == Stop::none) {
    }
    return monitor.iterations();
  };
  EXPECT_EQ(stopped_at(0.99), 1000);
  EXPECT_EQ(stopped_at(0.5), policy::patience);
}

TEST_P(Verdicts, PcgIsKeptOnAClampedStripWhoseResidualFirstRises) {
  const Rows A = without_first(plane_strain(size(60, 12), 3, 9), 8);
  for (const std::string words :
       {"", "block-size=1 method=classical", "block-size=1 method=classical krylov=pcg"}) {
    const Outcome outcome = solve(A, weight(A.size()), words);
    EXPECT_TRUE(outcome.converged) << words << outcome.reason;
    EXPECT_LE(outcome.exact, 1e-8);
    EXPECT_EQ(outcome.krylov, "pcg");
    EXPECT_LE(outcome.iterations, 400);
    EXPECT_GT(std::ranges::max(outcome.history), 2);
  }
}

TEST_P(Verdicts, IdentityRowsAreBoundaryConditionsAndKeepPcg) {
  for (const double sign : {1, -1}) {
    Rows A = plane_strain(size(50, 8), 4, 1);
    A = scaled(A, Vector(A.size(), sign));
    Vector b = weight(A.size());
    for (const int i : below(10)) {
      A[i] = {{i, 1}};
      b[i] = sign < 0 ? 0.1 * i : 0;
    }
    WholeSolver whole = solver();
    const Outcome outcome = whole.setup(A).solve(b);
    EXPECT_TRUE(outcome.converged) << outcome.reason;
    EXPECT_LE(outcome.exact, 1e-8);
    EXPECT_EQ(outcome.krylov, "pcg");
    EXPECT_LE(outcome.iterations, 150);
    EXPECT_EQ(outcome.x[9], b[9]);
    EXPECT_FALSE(whole.solver.statistics().symmetric);
  }
}

TEST_P(Verdicts, CentralDifferencesAtAHighPecletNumberConverge) {
  const int side = size(60, 9);
  Rows A = plane_laplacian(side);
  for (const int i : below(side * side)) {
    for (auto& [j, value] : A[i]) value += j == i ? 0 : (std::abs(j - i) == 1 ? 4 : 3) * (j > i ? 1 : -1);
  }
  const Outcome outcome = solve(A, Vector(A.size(), 1));
  EXPECT_TRUE(outcome.converged) << outcome.reason;
  EXPECT_LE(outcome.exact, 1e-8);
}

TEST_P(Verdicts, AStalledGmresGetsALongerRestartUnlessTheUserChoseIt) {
  const Rows A = shifted(size(24, 9));
  const Vector b = random_values(A.size(), 1);
  const std::string words = "restart=5 preconditioner=diagonal smoother=gauss-seidel ";
  const Outcome automatic = solve(A, b, words);
  EXPECT_TRUE(automatic.converged) << automatic.reason;
  EXPECT_THAT(automatic.notes, Contains(HasSubstr("restart length")));

  const Outcome chosen = solve(A, b, "restart=1 krylov=gmres max-iterations=330 coarsest-size=2");
  EXPECT_EQ(chosen.iterations, 330);
  EXPECT_EQ(chosen.krylov, "gmres");
  EXPECT_THAT(chosen.reason, HasSubstr("limit"));
}

TEST_P(Verdicts, AFailedSolveReturnsItsBestIterate) {
  const Rows A = shifted(size(24, 9));
  const Vector b = random_values(A.size(), 1);
  int set_back = 0;
  for (const int limit : {20, 25, 30, 35, 40}) {
    const Outcome outcome =
        solve(A, b, "krylov=bicgstab preconditioner=diagonal max-iterations=" + std::to_string(limit));
    const double least = smaller(std::ranges::min(outcome.history), 1.0);
    set_back += least < 0.7 * outcome.history.back() && least < 0.7 ? 1 : 0;
    EXPECT_LE(outcome.exact, least / 0.69);
    EXPECT_NEAR(outcome.relative_residual, outcome.exact, 1e-9);
  }
  EXPECT_GT(set_back, 0);
}

TEST_P(Verdicts, TheCauseBlamesTheSystemOnlyOnEvidenceAndItsAdviceWorks) {
  const Rows A = plane_laplacian(size(30, 7));
  const Vector b = random_values(A.size(), 1);
  EXPECT_THAT(solve(A, b, "krylov=none smoother=jacobi weight=4").reason,
              testing::AllOf(HasSubstr("diverged"), HasSubstr("krylov"), Not(HasSubstr("solution"))));
  EXPECT_THAT(solve(shifted(size(24, 9)), Vector(size(576, 81), 1), "krylov=pcg").reason,
              HasSubstr("not definite"));

  const std::string reason = solve(A, b, "tol=1e-19").reason;
  const std::size_t advice = reason.find("set tol to ");
  ASSERT_NE(advice, std::string::npos) << reason;
  EXPECT_TRUE(solve(A, b, "tol=" + reason.substr(advice + 11, 5)).converged) << reason;
}

}  // namespace
}  // namespace cairn::tests
