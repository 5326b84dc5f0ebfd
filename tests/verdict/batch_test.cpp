// Several right-hand sides in one call.
#include "tests/verdict/support.hpp"

namespace cairn::tests {
namespace {

// They differ in size and in smoothness, and so in their iterations. One is zero.
std::vector<Vector> right_hand_sides(std::size_t rows, int count) {
  std::vector<Vector> all{Vector(rows, 1e-200), Vector(rows, 0), Vector(rows, 0)};
  all[2][rows / 2] = 1e100;
  while (std::ssize(all) < count) all.push_back(random_values(rows, static_cast<unsigned>(all.size())));
  all.resize(count);
  return all;
}

std::int64_t passes_of_restriction(const Solver& solver) {
  std::int64_t calls = 0;
  for (const LedgerRow& row : solver.statistics().ledger)
    calls += row.phase == "solve" && row.level == 0 && row.stage == "restriction" ? row.calls : 0;
  return calls;
}

TEST_P(Verdicts, EachOfManySystemsIsSolvedAsIfAlone) {
  const Rows A = plane_laplacian(size(45, 11));
  const std::vector<Vector> b = right_hand_sides(A.size(), size(7, 5));
  for (const char* words :
       {"", "matrix-format=sliced rows-per-rank=0", "smoother=chebyshev cycle=w reorder=on",
        "precision=double", "smoother=line", "krylov=gmres"}) {
    SCOPED_TRACE(words);
    WholeSolver whole = solver(words);
    const std::vector<Outcome> together = whole.setup(A).solve_many(b);
    for (const std::size_t n : below(b.size())) {
      EXPECT_TRUE(together[n].converged);
      EXPECT_THAT(together[n].notes, testing::IsEmpty());
      EXPECT_NEAR(together[n].iterations, whole.solve(b[n]).iterations, 1);
      if (largest(b[n]) == 0) {
        EXPECT_EQ(largest(together[n].x), 0);
        continue;
      }
      EXPECT_LE(together[n].exact, 1e-8);
      EXPECT_NEAR(together[n].relative_residual, together[n].exact, 1e-11);
    }
  }
}

TEST_P(Verdicts, FourSystemsShareTheirCycles) {
  const Rows A = plane_laplacian(size(45, 11));
  std::vector<Vector> b(4);
  for (const unsigned n : below(4U)) b[n] = random_values(A.size(), n);
  WholeSolver whole = solver();
  int most = 0;
  for (const Outcome& outcome : whole.setup(A).solve_many(b)) most = larger(most, outcome.iterations);
  EXPECT_THAT(passes_of_restriction(whole.solver), testing::AllOf(testing::Ge(most), testing::Le(most + 2)));
}

TEST_P(Verdicts, ASystemThatFailsSpoilsNoOtherOfItsBatchAndKeepsAGoodGuess) {
  const int side = size(30, 10);
  const Rows A = insulated_square(side, Vector(Offset{side} * side, 1));
  const Vector x = with_mean(random_values(A.size(), 1), 0);
  const std::vector<Vector> b{times(A, x), with_mean(times(A, x), 1e-3),
                              with_mean(random_values(A.size(), 2), 0)};
  const std::vector<Outcome> outcomes = solver().setup(A).solve_many(b, {x, x, x});
  EXPECT_TRUE(outcomes[0].converged);
  EXPECT_EQ(outcomes[0].iterations, 0);
  EXPECT_FALSE(outcomes[1].converged);
  EXPECT_THAT(outcomes[1].reason, HasSubstr("null space"));
  EXPECT_LE(outcomes[1].exact, exact_residual(A, b[1], x) * (1 + 1e-9));
  EXPECT_TRUE(outcomes[2].converged);
  EXPECT_LE(outcomes[2].exact, 1e-8);
}

TEST_P(Verdicts, ABatchHeedsTheLimitOfIterationsAndRowsOfVeryDifferentSizes) {
  Rows A = plane_laplacian(size(40, 10));
  const std::vector<Vector> b{random_values(A.size(), 1), random_values(A.size(), 2)};
  for (const Outcome& outcome : solver("max-iterations=3").setup(A).solve_many(b)) {
    EXPECT_EQ(outcome.iterations, 3);
    EXPECT_FALSE(outcome.converged);
    EXPECT_NEAR(outcome.relative_residual, outcome.exact, 1e-11);
  }

  // A penalty makes one row of b outweigh all others.
  A[0][0] = 1e10;
  const std::vector<Vector> x{random_values(A.size(), 3, 1, 2), random_values(A.size(), 4, 1, 2)};
  const std::vector<Outcome> outcomes = solver().setup(A).solve_many({times(A, x[0]), times(A, x[1])});
  for (const int n : below(2))
    EXPECT_THAT(outcomes[n].x, testing::Pointwise(testing::DoubleNear(1e-3), x[n]));
}

TEST_P(Verdicts, SystemsWithNoRoomForABatchAreSolvedOneByOne) {
  if (GetParam() == Backend::host) GTEST_SKIP() << "only a device's memory can be limited";
  const Rows A = plane_laplacian(size(200, 14));
  const std::vector<Vector> b = right_hand_sides(A.size(), 4);
  WholeSolver roomy = solver();
  roomy.setup(A).solve(b[3]);
  const std::int64_t alone = roomy.solver.statistics().peak_device_bytes;
  WholeSolver tight = solver("device-memory=" + std::to_string(alone));
  for (const Outcome& outcome : tight.setup(A).solve_many(b)) {
    EXPECT_TRUE(outcome.converged);
    EXPECT_THAT(outcome.notes, testing::IsEmpty());
  }
  EXPECT_LE(tight.solver.statistics().peak_device_bytes, alone);
}

TEST_P(Verdicts, ArraysThatClashAndCountsThatDifferAreRefused) {
  const Rows A = plane_laplacian(10);
  WholeSolver whole = solver();
  whole.setup(A);
  Vector b(A.size(), 1);
  Vector x(A.size());
  Vector y(A.size());
  const auto refused = [&](const std::vector<const double*>& in, const std::vector<double*>& out,
                           const char* words) {
    EXPECT_THAT([&] { whole.solver.solve_many(in, out); }, testing::ThrowsMessage<Error>(HasSubstr(words)));
  };
  refused({b.data(), b.data()}, {x.data(), x.data()}, "two solutions");
  refused({b.data(), x.data()}, {x.data(), y.data()}, "same array");
  refused({b.data(), b.data()}, {x.data()}, "an x for each b");
  if (comm.size() > 1 && comm.rank() == 0) refused({b.data()}, {x.data()}, "different numbers");
  if (comm.rank() > 0) refused({b.data(), b.data()}, {x.data(), y.data()}, "different numbers");
  EXPECT_THAT(whole.solver.solve_many({}, {}), testing::IsEmpty());
}

}  // namespace
}  // namespace cairn::tests
