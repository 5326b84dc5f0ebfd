// Updates, and ranks that disagree.
#include "amg/solver/memory_fit.hpp"
#include "tests/verdict/support.hpp"

namespace cairn::tests {
namespace {

auto refused(const std::string& words) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::fault, Fault::bad_input),
                                               testing::Property(&Error::what, HasSubstr(words))));
}

Rows strong_along(int stride, int side) {
  const int points = side * side;
  Rows A(points);
  for (const int i : below(points)) {
    A[i][i] += 1e-4;
    for (const int step : {1, side}) {
      if (i / step % side + 1 < side) join(A, i, i + step, step == stride ? 1 : 1e-4);
    }
  }
  return A;
}

TEST_P(Verdicts, AReusedHierarchyThatRunsOutOfIterationsIsReplaced) {
  const int side = size(40, 16);
  const Rows after = strong_along(side, side);
  const Vector b = random_values(after.size(), 1);
  const int limit = solve(after, b).iterations + 2;
  for (const bool solved_before : {false, true}) {
    WholeSolver whole = solver("reusable=on max-iterations=" + std::to_string(limit));
    whole.setup(strong_along(1, side));
    if (solved_before) whole.solve(b);
    const Outcome first = whole.update(after).solve(b);
    EXPECT_LE(first.iterations, limit);
    EXPECT_THAT(first.notes, Contains(HasSubstr("anew")));
    EXPECT_TRUE(whole.update(after).solve(b).converged);
    EXPECT_TRUE(whole.solver.statistics().reused);
  }
}

TEST_P(Verdicts, AnUpdateWithTheSameMatrixNeverForcesARebuild) {
  const Rows A = plane_laplacian(size(60, 12));
  const Vector b = random_values(A.size(), 1);
  WholeSolver whole = solver("reusable=on");
  whole.setup(plane_laplacian(4)).solve(Vector(16, 1));
  whole.setup(plane_laplacian(size(20, 6))).solve(Vector(size(400, 36), 1));
  // A slow hierarchy, of which the solves before it say nothing.
  whole.solver.set("max-levels", "2");
  whole.solver.set("smoother", "jacobi");
  whole.solver.set("weight", "0.1");
  for (int step = 0; step < 2; ++step) {
    if (step == 0) whole.setup(A);
    const Outcome outcome = whole.update(A).solve(b);
    EXPECT_TRUE(outcome.converged);
    EXPECT_GT(outcome.iterations, size(45, 20));
    EXPECT_THAT(outcome.notes, testing::IsEmpty());
  }
}

TEST_P(Verdicts, ALowLimitRebuildsNothingWhileTheMatrixIsTheSame) {
  const Rows A = plane_laplacian(size(40, 12));
  WholeSolver whole = solver("reusable=on max-iterations=5");
  whole.setup(A);
  for (int step = 0; step < 2; ++step) {
    const Outcome outcome = whole.update(A).solve(Vector(A.size(), 1));
    EXPECT_FALSE(outcome.converged);
    EXPECT_THAT(outcome.notes, testing::IsEmpty());
  }
}

TEST_P(Verdicts, AnOptionChangedBeforeAnUpdateTakesEffect) {
  const Rows A = plane_laplacian(size(40, 10));
  WholeSolver whole = solver("reusable=on");
  ASSERT_GT(whole.setup(A).solver.statistics().levels.size(), 2);
  whole.solver.set("tol", "1e-6");
  EXPECT_TRUE(whole.update(A).solver.statistics().reused);
  whole.solver.set("max-levels", "2");
  EXPECT_EQ(whole.update(A).solver.statistics().levels.size(), 2);
  EXPECT_TRUE(whole.update(A).solver.statistics().reused);
}

TEST_P(Verdicts, ApplyIsLinearToFp64RoundingUnlessAskedToBeFaster) {
  const Rows plain = plane_laplacian(size(40, 9));
  const Vector u = random_values(plain.size(), 1);
  const Vector v = random_values(plain.size(), 2);
  Vector sum(u.size());
  for (const std::size_t i : below(u.size())) sum[i] = 3 * u[i] + v[i];
  const auto defect = [&](const Rows& A, const std::string& words) {
    WholeSolver whole = solver(words);
    const Vector of_u = whole.setup(A).apply(u);
    const Vector of_v = whole.apply(v);
    Vector difference = whole.apply(sum);
    for (const std::size_t i : below(u.size())) difference[i] -= 3 * of_u[i] + of_v[i];
    return largest(difference) / largest(of_u);
  };
  const Vector D = random_scales(plain.size(), 3, 2);
  for (const std::string words :
       {"", "matrix-format=sliced", "matrix-format=sliced smoother=chebyshev reorder=on"}) {
    EXPECT_LT(defect(plain, words), 1e-12) << words;
    EXPECT_LT(defect(scaled(plain, D, D), words), 1e-12) << words;
  }
  EXPECT_THAT(defect(plain, "apply-precision=mixed"), testing::AllOf(testing::Gt(1e-9), testing::Lt(1e-4)));
}

TEST_P(Verdicts, AMixedApplyTakesVectorsFarOutsideTheRangeOfFp32) {
  const Rows A = plane_laplacian(size(40, 9));
  const Vector r = random_values(A.size(), 1);
  const Vector expected = solver().setup(A).apply(r);
  for (const std::string words : {"", "matrix-format=sliced", "smoother=line"}) {
    WholeSolver whole = solver("apply-precision=mixed " + words);
    const Vector plain = whole.setup(A).apply(r);
    for (const std::size_t i : below(words.empty() ? r.size() : 0))
      EXPECT_NEAR(plain[i], expected[i], 1e-5 * largest(expected));
    for (const int exponent : {-600, -31, -29, 29, 31, 600}) {
      const auto times = [](Vector values, int power) {
        for (double& value : values) value = std::ldexp(value, power);
        return values;
      };
      EXPECT_EQ(times(whole.apply(times(r, exponent)), -exponent), plain) << words << exponent;
    }
  }
}

TEST_P(Verdicts, RanksThatDisagreeAllGetAnErrorAndGoOn) {
  if (comm.size() == 1) GTEST_SKIP() << "it takes several ranks";
  const bool odd_one = comm.rank() == 1;
  const Rows A = plane_laplacian(8);
  const Vector b(A.size(), 1);
  EXPECT_THAT([&] { solver(odd_one ? "krylov=gmres" : ""); }, refused("krylov"));
  EXPECT_THAT([&] { solver(odd_one ? "device=auto" : ""); }, refused("device"));
  WholeSolver whole = solver(odd_one ? "tol=0.00000001 device-memory=1GiB" : "");
  EXPECT_THAT([&] { whole.solver.set("tol", odd_one ? "1e-3" : "1e-9"); }, refused("tol"));
  EXPECT_THAT([&] { odd_one ? whole.update(A) : whole.setup(A); }, refused("same call"));
  whole.setup(A);
  EXPECT_THAT([&] { whole.solve(b, odd_one ? b : Vector()); }, refused("guess"));
  EXPECT_LE(whole.solve(b).exact, 1e-8);
}

TEST_P(Verdicts, ACallbackThatThrowsOnOneRankIsAnErrorOnAll) {
  const Rows A = plane_laplacian(size(20, 8));
  const Vector b(A.size(), 1);
  WholeSolver whole = solver();
  whole.setup(A).solver.on_progress([&](std::string_view line) {
    if (comm.rank() == comm.size() - 1 && line.starts_with("solve: iteration 2"))
      throw std::runtime_error("enough");
  });
  EXPECT_THAT([&] { whole.solve(b); }, refused("enough"));
  whole.solver.on_progress(nullptr);
  EXPECT_LE(whole.solve(b).exact, 1e-8);
}

TEST_P(Verdicts, OnlyAFullDeviceMovesLevelsToTheHost) {
  if (GetParam() == Backend::host) GTEST_SKIP() << "it takes a device";
  const Config config = make_config(options(emulated() ? "" : "device=auto").values());
  Context context(comm.handle(), config, nullptr);
  MemoryFit memory(context);
  const auto run_out_of = [&](Place place) {
    return memory.fits(config, [&] {
      context.ledger.allocations_until_failure = comm.rank() == 0 ? 0 : -1;
      const Buffer<double> values(context.exec(place), 100);
    });
  };
  EXPECT_THROW(run_out_of(Place::host), Error);
  EXPECT_EQ(memory.resources().host_levels, 0);
  EXPECT_FALSE(run_out_of(Place::device));
  EXPECT_EQ(memory.resources().host_levels, 1);
}

}  // namespace
}  // namespace cairn::tests
