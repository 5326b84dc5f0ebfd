// Singular systems, and definite ones that look singular.
#include <cmath>
#include <numeric>

#include "tests/verdict/support.hpp"

namespace cairn::tests {
namespace {

double norm(const Vector& v) { return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0)); }

TEST_P(Verdicts, AnInconsistentSystemIsNamedAndGetsItsLeastSquaresSolution) {
  const Outcome tiny = solve(chain({6, 5}), {1, 0, 0});
  EXPECT_FALSE(tiny.converged);
  EXPECT_THAT(tiny.reason, testing::AllOf(HasSubstr("inconsistent"), HasSubstr("5.77e-01")));
  EXPECT_NEAR(tiny.exact, std::sqrt(1.0 / 3), 1e-9);
  EXPECT_LT(largest(tiny.x), 1);

  const Rows A = beside(plane_laplacian(size(40, 8)), chain({4, 6}));
  Vector b(A.size(), 1);
  b[A.size() - 1] = b[A.size() - 2] = 0;
  for (const std::string words :
       {"", "precision=double", "krylov=gmres", "preconditioner=diagonal", "max-levels=2"}) {
    const Outcome island = solve(A, b, words);
    EXPECT_FALSE(island.converged) << words;
    EXPECT_THAT(island.reason, HasSubstr("inconsistent")) << words;
    EXPECT_NEAR(island.exact, std::sqrt(1.0 / 3) / norm(b), 1e-7) << words;
  }
}

TEST_P(Verdicts, ANeumannProblemWithAMeanInBFailsByJustThatUnlessTheConstantIsDeclared) {
  const Rows A = insulated_cube(size(20, 5));
  for (const double offset : {1e-4, 1e-7, 3e-9}) {
    const Vector b = with_mean(random_values(A.size(), 1), offset);
    const double share = offset * std::sqrt(static_cast<double>(A.size())) / norm(b);
    const Outcome found = solve(A, b);
    EXPECT_EQ(found.converged, share < 1e-8) << found.reason;
    EXPECT_EQ(found.reason.find("inconsistent") != std::string::npos, share >= 1e-8);
    EXPECT_LE(found.exact, larger(1.1 * share, 1e-8));
    EXPECT_LT(largest(found.x), 100);
    EXPECT_LT(found.iterations, 20);

    const Outcome declared = solve(A, b, "null-space=constant");
    EXPECT_TRUE(declared.converged) << declared.reason;
    EXPECT_NEAR(declared.null_space_share, share, 1e-6 * share);
    EXPECT_LE(exact_residual(A, with_mean(b, 0), declared.x), 1e-8);
    EXPECT_NEAR(mean(declared.x, 0, A.size()), 0, 1e-13);
  }
}

TEST_P(Verdicts, ASingularPowerLawGraphConvergesInMixedPrecision) {
  const Rows A = power_law_graph(size(20000, 150), 6);
  const Outcome outcome = solve(A, with_mean(random_values(A.size(), 1), 0));
  EXPECT_TRUE(outcome.converged) << outcome.reason;
  EXPECT_LE(outcome.iterations, 20);
  EXPECT_EQ(outcome.precision, "mixed");
  EXPECT_NEAR(mean(outcome.x, 0, A.size()), 0, 1e-13);
}

TEST_P(Verdicts, TheConstantOfEachFloatingPartIsKeptOutOfX) {
  // The largest part is longer than a piece of a sum, and lies on every rank.
  const std::vector<Rows> parts{chain({1}), insulated_cube(size(14, 4)), plane_laplacian(5),
                                chain({2, 3, 4})};
  Rows A;
  for (const Rows& part : parts) A = beside(A, part);
  const Vector answer = random_values(A.size(), 3, 5, 6);
  for (const Vector& guess : {Vector(), Vector(A.size(), 1e6)}) {
    WholeSolver whole = solver();
    const Outcome outcome = whole.setup(A).solve(times(A, answer), guess);
    EXPECT_TRUE(outcome.converged) << outcome.reason;
    EXPECT_THAT(whole.solver.statistics().notes, Contains(HasSubstr("3 connected parts")));
    for (std::size_t first = 0; const Rows& part : parts) {
      const std::size_t last = first + part.size();
      EXPECT_NEAR(mean(outcome.x, first, last), &part == &parts[2] ? mean(answer, first, last) : 0, 1e-6);
      first = last;
    }
  }
}

TEST_P(Verdicts, AnUnsymmetricSingularSystemKeepsItsBAndLosesTheConstant) {
  const Rows plain = insulated_cube(size(10, 4));
  const Rows A = scaled(plain, random_scales(plain.size(), 2, 1));
  const Outcome outcome = solve(A, times(A, random_values(A.size(), 3, 5, 6)));
  EXPECT_TRUE(outcome.converged) << outcome.reason;
  EXPECT_NEAR(mean(outcome.x, 0, A.size()), 0, 1e-12);

  const Outcome hopeless = solve(A, Vector(A.size(), 1), "max-iterations=60");
  EXPECT_THAT(hopeless.reason, HasSubstr("singular"));
  EXPECT_LE(hopeless.exact, 1);
}

TEST_P(Verdicts, DeclaredNullVectorsLeaveBAndXAndTheCycle) {
  constexpr int ny = 3;
  const Rows A = plane_strain(size(20, 5), ny, 1);
  // The rigid motions of a free body, which are neither orthogonal nor independent.
  std::vector<Vector> motions(4, Vector(A.size()));
  for (const std::size_t node : below(A.size() / 2)) {
    const std::size_t along = node / (ny + 1);
    motions[0][2 * node] = motions[1][2 * node + 1] = motions[3][2 * node] = motions[3][2 * node + 1] = 1;
    motions[2][2 * node] = -static_cast<double>(node % (ny + 1));
    motions[2][2 * node + 1] = static_cast<double>(along);
  }
  const Vector balanced = times(A, random_values(A.size(), 4));
  Vector b = balanced;
  for (const std::size_t i : below(b.size())) b[i] += motions[2][i];

  WholeSolver whole = solver();
  whole.declare(&Solver::set_null_space, motions);
  const Outcome outcome = whole.setup(A).solve(b);
  EXPECT_TRUE(outcome.converged) << outcome.reason;
  EXPECT_LE(exact_residual(A, balanced, outcome.x), 1.01e-8);
  EXPECT_NEAR(outcome.null_space_share, norm(motions[2]) / norm(b), 1e-12);
  EXPECT_THAT(whole.solver.statistics().notes, Contains(HasSubstr("null vector 4 is left out")));
  for (const Vector& result : {outcome.x, whole.apply(b)}) {
    for (const Vector& motion : motions)
      EXPECT_NEAR(std::inner_product(motion.begin(), motion.end(), result.begin(), 0.0), 0, 1e-9);
  }
}

TEST_P(Verdicts, AWrongNullSpaceIsNamed) {
  const Rows A = plane_laplacian(6);
  const Vector b = random_values(A.size(), 1);
  EXPECT_THAT(solve(A, b, "null-space=constant max-iterations=30").reason, HasSubstr("declared null space"));
  for (const auto& [vector, words] :
       {std::pair{Vector(2 * A.size(), 1), "rows"}, {Vector(A.size(), NAN), "finite"}}) {
    WholeSolver whole = solver();
    whole.declare(&Solver::set_null_space, {vector});
    EXPECT_THAT([&] { whole.setup(A); }, testing::ThrowsMessage<Error>(HasSubstr(words)));
  }
}

TEST_P(Verdicts, TheRegionBehindASealingLayerGetsItsValue) {
  const std::size_t side = size(60, 12);
  for (const double seal : {1e-9, 1e-10, 1e-11, 1e-12}) {
    Vector k(side * side, 1);
    std::fill(k.data() + side * (side / 4), k.data() + side * (side / 3), seal);
    Rows A = insulated_square(static_cast<int>(side), k);
    Vector b(A.size());
    for (const int i : below(static_cast<int>(side))) A[i][i] += b[i] = 2;
    // An island's null vector must not pass for the sealed region's mode.
    const std::size_t cells = A.size();
    if (seal < 1e-10) A = beside(A, chain({4, 6}));
    b.resize(A.size());
    Outcome outcome = solve(A, b);
    outcome.x.resize(cells);
    EXPECT_TRUE(outcome.converged) << seal << outcome.reason;
    EXPECT_THAT(outcome.x, testing::Each(testing::DoubleNear(1, 0.1))) << seal;
  }
}

}  // namespace
}  // namespace cairn::tests
