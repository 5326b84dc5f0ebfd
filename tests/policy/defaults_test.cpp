// What the survey measures, and what the defaults make of it.
#include <gmock/gmock.h>

#include <cmath>

#include "amg/methods/sparsified.hpp"
#include "amg/solver/policy/classical.hpp"
#include "tests/policy/matrices.hpp"
#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

Rows time_step(Rows A, double step) {
  for (const int i : below(static_cast<int>(A.size()))) {
    for (auto& [j, value] : A[i]) value = step * value + (j == i ? 1 : 0);
  }
  return A;
}

class Measuring : public OnEachBackend {
 protected:
  Properties measured(const Rows& rows) const {
    const DistMatrix A = distribute(rows, partitions(rows).back());
    Buffer<double> norms(*exec, A.rows());
    return survey(A, norms.span());
  }
};

TEST_P(Measuring, OnlyThinElementsMakeLines) {
  const auto share = [&](double height) {
    return measured(trilinear({Vector(5, 1), Vector(5, 1), Vector(11, height)})).line_share;
  };
  EXPECT_DOUBLE_EQ(share(0.01), 0.8);  // The top and bottom layers have one large coupling.
  EXPECT_EQ(share(1), 0);
  EXPECT_EQ(share(100), 0);
  EXPECT_EQ(measured(grid_laplacian(40, 1, 1)).line_share, 0);
  Rows plate(100);  // The biharmonic stencil on a torus has large and positive couplings too.
  for (const int i : below(100)) {
    for (const auto& [step, value] : {std::pair(0, 20), {1, -8}, {10, -8}, {9, 2}, {11, 2}, {2, 1}, {20, 1}})
      plate[i][(i + step) % 100] = plate[i][(i + 100 - step) % 100] = value;
  }
  EXPECT_EQ(measured(plate).line_share, 0);
}

TEST_P(Measuring, StiffnessGrowsWithTheTimeStep) {
  Rows ring(50);
  for (const int i : below(50)) ring[i] = {{i, 2}, {(i + 1) % 50, -1}, {(i + 49) % 50, -1}};
  EXPECT_NEAR(measured(time_step(ring, 3)).stiffness, 7, 1e-12);
  EXPECT_GE(measured(ring).stiffness, 1e6);
  for (const int i : below(50)) ring[i][i] = 1;  // Indefinite, though its rows' sums are large.
  EXPECT_GE(measured(ring).stiffness, 1e3);
}

TEST_P(Measuring, AGridHasShortCyclesAndARandomGraphHasFew) {
  const Properties grid = measured(grid_laplacian(8, 8, 8));
  const Properties graph = measured(random_graph(1500, 6, 1));
  EXPECT_GT(grid.short_cycle_share, 0.7);
  EXPECT_LT(graph.short_cycle_share, 0.1);
  EXPECT_NEAR(graph.branching, 6, 0.3);  // A Poisson distribution's mean.
}

// Every other plane is numbered first, so in the rest a point's first two neighbours are opposite each other.
TEST_P(Measuring, TheNumberingOfARefinedGridHidesNoCycles) {
  const auto number = [](int i) { return i % 100 + 100 * (i / 200 + (i / 100 % 2) * 5); };
  const Rows natural = grid_laplacian(10, 10, 9);
  Rows refined(900);
  for (const int i : below(900)) {
    for (const auto& [j, value] : natural[i]) refined[number(i)][number(j)] = value;
  }
  EXPECT_GT(measured(refined).short_cycle_share, 0.7);
}

TEST_P(Measuring, SparsifyingMovesSmallCouplingsToTheDiagonal) {
  Rows rows = random_graph_laplacian(120, 3, 4);
  for (const int j : Range<int>{1, 120}) rows[0][j] = j == 1 ? -100 : -1;  // These would cancel the diagonal.
  rows[0][0] = 118;
  Dense expected = dense(rows);
  Offset entries = 120;
  for (const int i : Range<int>{1, 120}) {
    double largest = 0;
    for (const auto& [j, value] : rows[i]) largest = std::max(largest, j == i ? 0 : std::abs(value));
    for (const auto& [j, value] : rows[i]) {
      const bool small = j != i && std::abs(value) <= 0.05 * largest;
      if (small) expected[i][i] += std::exchange(expected[i][j], 0);
      entries += small ? 0 : 1;
    }
  }
  ASSERT_GT(distance(expected, dense(rows)), 1e-4);
  for (const Owners& owners : partitions(rows)) {
    const DistMatrix A = sparsify(distribute(rows, owners), 0.05);
    EXPECT_LT(distance(dense(A), expected), 1e-15);
    EXPECT_EQ(A.total_entries(), entries);
  }
}

class Defaults : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    if (GetParam() == Backend::checking) GTEST_SKIP() << "too large for the emulated device";
  }
};

TEST_P(Defaults, StretchedElementsTakeFewIterations) {
  for (const double aspect : {10.0, 1000.0}) {
    for (const Vector& heights : {Vector(25, 1 / aspect), graded(25, 1 / aspect, 1), Vector(25, aspect)}) {
      const Solved solved = solve(trilinear({Vector(15, 1), graded(15, 1, 2), heights}));
      EXPECT_TRUE(solved.result.converged);
      EXPECT_LE(solved.result.iterations, 35) << heights.front() << " to " << heights.back();
      EXPECT_EQ(solved.statistics.levels[0].smoother, heights[0] < 1 ? "line" : "l1-jacobi");
      EXPECT_THAT(solved.result.notes, testing::IsEmpty());
    }
  }
}

TEST_P(Defaults, ARandomGraphGetsALeanHierarchy) {
  const Solved solved = solve(random_graph(30000, 6, 2), "coarsest-size=128");
  EXPECT_TRUE(solved.result.converged);
  EXPECT_LE(solved.result.iterations, 25);
  EXPECT_LT(solved.statistics.operator_complexity, 3);
}

TEST_P(Defaults, ConvectionGetsALeanHierarchy) {
  const Rows A = upwind_convection(90, 300, 200);
  const Solved full = solve(A, "sparsify=0");
  const Solved lean = solve(A);
  EXPECT_TRUE(lean.result.converged);
  EXPECT_LE(lean.result.iterations, 1.2 * full.result.iterations);
  EXPECT_LT(lean.statistics.operator_complexity, 0.9 * full.statistics.operator_complexity);
}

INSTANTIATE_TEST_SUITE_P(All, Measuring, all_backends, backend_name);
INSTANTIATE_TEST_SUITE_P(All, Defaults, all_backends, backend_name);

Properties seven_points(Global rows) {
  return {.rows = rows, .entries = 7 * rows, .symmetric = true, .one_sign = true, .near_m_matrix = true};
}

TEST(Plans, DoublePrecisionSlicesItsMatricesOnlyWithMemoryToSpare) {
  const auto packing = [](bool short_of_memory) {
    const Resources resources{.has_device = true, .short_of_memory = short_of_memory};
    return make_plan(make_config({{"precision", "double"}}), seven_points(10000000), resources)
        .operator_options(1);
  };
  EXPECT_EQ(packing(false).values, Values::exact);
  EXPECT_EQ(packing(false).format, Format::automatic);
  EXPECT_EQ(packing(true).format, Format::csr);
}

TEST(Plans, OnlyAShortTimeStepGoesWithoutCoarseLevels) {
  const auto levels = [](double stiffness, const std::map<std::string, std::string>& given = {}) {
    Properties A = seven_points(10000000);
    A.stiffness = stiffness;
    return make_plan(make_config(given), A, {.has_device = true}).config.max_levels;
  };
  EXPECT_EQ(levels(7), 1);
  EXPECT_GT(levels(600), 1);
  EXPECT_GT(levels(7, {{"aggressive-levels", "0"}}), 1);
}

TEST(Plans, AChoiceChangesOnceAsTheMatrixGrows) {
  for (const bool has_device : {false, true}) {
    std::vector<bool> aggressive;
    std::vector<bool> bicgstab;
    for (Global rows = 100; rows < Global{1} << 36; rows += rows / 4) {
      Properties A = seven_points(rows);
      aggressive.push_back(
          classical_settings(make_plan({}, A, {has_device}), {{rows, A.entries}}).aggressive);
      A.symmetric = false;
      bicgstab.push_back(krylov_for(make_plan({}, A, {has_device}), KrylovMethod::automatic) ==
                         KrylovMethod::bicgstab);
    }
    for (const std::vector<bool>& choices : {aggressive, bicgstab})
      EXPECT_TRUE(!choices.front() && choices.back() && std::is_sorted(choices.begin(), choices.end()));
  }
}

TEST(Plans, ASweepOfTheInterpolationPaysOnlyOnAGpu) {
  const auto sweeps = [](bool has_device, const std::map<std::string, std::string>& given = {}) {
    const Properties A = seven_points(10000000);
    const Plan plan = make_plan(make_config(given), A, {has_device});
    return classical_settings(plan, {{A.rows, A.entries}}).multipass_sweeps(0.09);
  };
  EXPECT_EQ(sweeps(true), 1);
  EXPECT_EQ(sweeps(false), 0);
  EXPECT_EQ(sweeps(false, {{"multipass-sweeps", "1"}}), 1);
}

TEST(Plans, OnlyConvectionIsSparsifiedAndLessAsItGrows) {
  const auto dropped = [](Global rows, double kept) {
    Properties A = seven_points(rows);
    A.symmetric = false;
    const Plan plan = make_plan(make_config({{"aggressive-levels", "0"}}), A, {});
    const auto coarse = static_cast<Global>(kept * static_cast<double>(rows));
    return classical_settings(plan, {{rows, A.entries}, {coarse, 14 * coarse}}).dropped_share;
  };
  EXPECT_EQ(dropped(1000000, 0.45), 0);
  EXPECT_GT(dropped(8000000, 0.55), 0);
  EXPECT_LT(dropped(8000000, 0.55), dropped(1000000, 0.55));
}

TEST(Plans, LevelsThatKeepGrowingGetFewerWeights) {
  const Plan plan = make_plan({}, seven_points(1000), {});
  const auto weights = [&](const std::vector<LevelSize>& levels) {
    return classical_settings(plan, levels).interpolation.max_weights;
  };
  EXPECT_EQ(weights({{1000, 7000}, {500, 9000}}), 4);
  EXPECT_EQ(weights({{1000, 7000}, {500, 9000}, {200, 8000}}), 4);
  EXPECT_EQ(weights({{1000, 7000}, {500, 9000}, {200, 10000}}), 2);
  EXPECT_EQ(weights({{1000, 7000}, {500, 30000}}), 1);
}

TEST(Plans, ASturdierHierarchyIsOfferedOnceAndKeepsWhatTheUserChose) {
  const Properties A = seven_points(10000000);
  const Config asked = make_config({{"strength", "0.5"}});
  const std::optional<Config> sturdy = sturdier_config(asked, make_plan(asked, A, {}));
  ASSERT_TRUE(sturdy);
  const Plan plan = make_plan(sturdy.value_or(asked), A, {});
  EXPECT_EQ(plan.config.aggressive_levels, 0);
  EXPECT_EQ(plan.config.strength.threshold, 0.5);
  EXPECT_EQ(smoother_for(plan, 0).method, Smoothing::chebyshev);
  EXPECT_FALSE(sturdier_config(asked, plan));
  const Config fixed = make_config({{"aggressive-levels", "1"}, {"smoother", "jacobi"}});
  EXPECT_FALSE(sturdier_config(fixed, make_plan(fixed, A, {})));
}

}  // namespace
}  // namespace cairn::tests
