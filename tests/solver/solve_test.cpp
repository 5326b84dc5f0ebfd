// Methods, verdicts, placement and the ledger, in whole solves.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Solves = OnEachDevice;

TEST_P(Solves, EveryMethodCycleSmootherAndFormatFindsTheAnswer) {
  for (const auto& [words, most] : std::vector<std::pair<std::string, int>>{
           {"", 14},
           {"precision=double", 14},
           {"matrix-format=sliced", 14},
           {"kernels=cusparse", 14},
           {"aggressive-levels=2 matrix-format=sliced multipass-sweeps=1", 18},
           {"krylov=gmres restart=5", 16},
           {"krylov=bicgstab", 9},
           {"krylov=none", 35},
           {"cycle=w", 12},
           {"cycle=f interpolation=ext+i", 12},
           {"smoother=chebyshev", 10},
           {"smoother=jacobi rows-per-rank=0", 14},
           {"preconditioner=diagonal", 70},
           {"preconditioner=none", 70}}) {
    const Solved solved = solve(grid(), words);
    EXPECT_TRUE(solved.result.converged) << words;
    EXPECT_LE(solved.result.iterations, most) << words;
    EXPECT_LT(solved.error, 1e-6) << words;
    EXPECT_THAT(solved.result.notes, testing::IsEmpty()) << words;
  }
}

TEST_P(Solves, TwoRunsGiveTheSameBits) {
  const Rows A = random_graph_laplacian(GetParam() == Backend::checking ? 150 : 40000, 1);
  const std::string words = "matrix-format=sliced aggressive-levels=1 multipass-sweeps=1";
  EXPECT_EQ(solve(A, words).x, solve(A, words).x);
}

TEST_P(Solves, TheMatrixChoosesTheMethodAndThePrecision) {
  Rows A = grid();
  EXPECT_EQ(solve(A).result.krylov, "pcg");
  A[0][1] *= 1 + 1e-15;
  EXPECT_EQ(solve(A).result.krylov, "pcg");
  A[0][1] = -0.5;
  EXPECT_EQ(solve(A).result.krylov, "gmres");
  EXPECT_EQ(solve(A).result.precision, "mixed");
  A[7][7] = 1e25;
  EXPECT_EQ(solve(A).result.precision, "double");
}

TEST_P(Solves, HugeRowsDoNotHideTheOthersFromAnyMethod) {
  for (const double penalty : {1e7, 1e11, 1e30}) {
    Rows A = grid();
    for (int i = 0; i < std::ssize(A); i += 10) A[i][i] = penalty;
    for (const std::string krylov : {"pcg", "gmres", "bicgstab", "none"}) {
      const Solved solved = solve(A, "krylov=" + krylov);
      EXPECT_TRUE(solved.result.converged) << krylov << penalty;
      EXPECT_LT(solved.error, 1e-5) << krylov << penalty;
    }
  }
}

// A chain whose points are all tied to a hub. Summed plainly, the hub's residual is 1e-6 of b's norm.
TEST_P(Solves, ALongRowDoesNotStallANearlySingularSystem) {
  if (GetParam() == Backend::checking) GTEST_SKIP() << "too large for the emulated device";
  constexpr int n = 50000;
  Rows A = grid_laplacian(n, 1, 1);
  for (const int i : Range<int>{1, n}) A[0][i] = A[i][0] = -1;
  std::vector<Offset> offsets{0};
  std::vector<Global> columns;
  Vector values;
  for (const int i : below(comm.rank() == 0 ? n : 0)) {
    A[i][i] = static_cast<double>(A[i].size() - 1) + 1e-4;
    for (const auto& [j, value] : A[i]) {
      columns.push_back(j);
      values.push_back(value);
    }
    offsets.push_back(std::ssize(columns));
  }
  Solver solver(comm.handle(), options());
  const Vector b(offsets.size() - 1, 1);
  Vector x(b.size());
  solver.setup({std::ssize(b), offsets.data(), columns.data(), values.data()});
  EXPECT_TRUE(solver.solve(b.data(), x.data()).converged);
  for (const double value : x) ASSERT_NEAR(value, 1e4, 1e-4);
}

// A dense row gives every team of a GPU more lanes.
TEST_P(Solves, EveryMethodTakesADenseRow) {
  if (GetParam() == Backend::checking) GTEST_SKIP() << "too large for the emulated device";
  Rows A = grid_laplacian(30, 30, 30);
  constexpr int hub = 20000;
  for (const int i : below(static_cast<int>(A.size()))) {
    if (A[hub].contains(i)) continue;
    A[hub][i] = A[i][hub] = -1e-3;
    A[i][i] += 1e-3;
    A[hub][hub] += 1e-3;
  }
  for (const char* words : {"", "aggressive-levels=1 multipass-sweeps=1", "precision=double",
                            "matrix-format=sliced", "reorder=on", "method=aggregation",
                            "coarsening=hmis smoother=symmetric-gauss-seidel", "smoother=line"}) {
    const Solved solved = solve(A, words);
    EXPECT_TRUE(solved.result.converged) << words;
    EXPECT_LE(solved.result.iterations, 30) << words;
    EXPECT_LT(solved.error, 1e-6) << words;
  }
}

TEST_P(Solves, FailuresStopEarlyWithTheirCause) {
  const Solved diverging = solve(grid(), "krylov=none smoother=jacobi weight=4 precision=double");
  EXPECT_FALSE(diverging.result.converged);
  EXPECT_THAT(diverging.result.reason, HasSubstr("diverged"));
  EXPECT_LT(diverging.result.iterations, 20);

  const Solved exacting = solve(random_graph_laplacian(100, 1), "tol=1e-19");
  EXPECT_FALSE(exacting.result.converged);
  EXPECT_THAT(exacting.result.reason, HasSubstr("rounding"));
  EXPECT_LT(exacting.result.iterations, 150);
}

TEST_P(Solves, PcgOnAnIndefiniteMatrixGivesWayToGmres) {
  Rows A = grid_laplacian(5, 4, 3);
  for (const int i : below(60)) A[i][i] = 3.9;
  const Solved solved = solve(A, "restart=60");
  EXPECT_TRUE(solved.result.converged);
  EXPECT_THAT(solved.result.notes, Contains(HasSubstr("went on with gmres")));
}

TEST_P(Solves, AStalledCoarseningEndsInASmootherAndNotADenseSolve) {
  Rows A = grid();
  for (const int i : below(static_cast<int>(A.size()))) A[i][i] = 500;
  const Solved solved = solve(A);
  EXPECT_TRUE(solved.result.converged);
  ASSERT_EQ(solved.statistics.levels.size(), 1);
  EXPECT_NE(solved.statistics.levels[0].format, "dense");
}

TEST_P(Solves, SmallLevelsMoveOntoFewerRanksAtNoCostInIterations) {
  const Rows A = grid();
  const Solved spread = solve(A, partitions(A)[0], options("rows-per-rank=0"));
  const Solved gathered = solve(A, partitions(A)[0], options("rows-per-rank=100000"));
  EXPECT_EQ(spread.statistics.levels.at(1).ranks, comm.size());
  EXPECT_EQ(gathered.statistics.levels.at(1).ranks, 1);
  EXPECT_NEAR(gathered.result.iterations, spread.result.iterations, 1);
}

TEST_P(Solves, PcgEndsWithTheStepOfLeastResidualIfThatSavesAnIteration) {
  const std::string method = "preconditioner=diagonal ";
  const Vector history = solve(grid(), method).result.history;
  const Solved shorter = solve(grid(), method + fmt::format("tol={}", 0.99 * history.at(11)));
  EXPECT_TRUE(shorter.result.converged);
  EXPECT_EQ(shorter.result.iterations, 12);
  EXPECT_EQ(shorter.result.history.at(10), history[10]);
}

TEST_P(Solves, PcgTakesTwoReductionsAnIteration) {
  const auto reductions = [&](int iterations) {
    Offset count = 0;
    for (const LedgerRow& row :
         solve(grid(), "max-iterations=" + std::to_string(iterations)).statistics.ledger) {
      count += row.phase == "solve" ? row.reductions : 0;
    }
    return count;
  };
  EXPECT_EQ(reductions(4) - reductions(1), comm.size() > 1 ? 6 : 0);
}

INSTANTIATE_TEST_SUITE_P(All, Solves, all_backends, backend_name);

using Placement = OnEachDevice;

TEST_P(Placement, LevelsGoWhereTheyAreToldAndTheLedgerShowsTheCopies) {
  const int iterations = solve(grid()).result.iterations;
  const Solved solved = solve(grid(), "placement=host,device,host");
  EXPECT_LT(solved.error, 1e-6);
  EXPECT_NEAR(solved.result.iterations, iterations, 1);
  const std::vector<LevelStatistics>& levels = solved.statistics.levels;
  ASSERT_GE(levels.size(), 3);
  EXPECT_EQ(levels[0].place + levels[1].place + levels[2].place, "hostdevicehost");
  EXPECT_EQ(levels[0].bytes_to_device, 0);
  EXPECT_GE(levels[1].bytes_to_device,
            12 * levels[1].nonzeros + 4 * levels[1].rows * solved.result.iterations);
  EXPECT_GE(levels[2].bytes_to_host, 12 * levels[2].nonzeros + 4 * levels[2].rows * solved.result.iterations);
}

// With the whole matrix on one rank there are no halos, so only scalars and the coarsest level cross.
TEST_P(Placement, NoLevelButTheCoarsestCrossesToTheHost) {
  const Rows A = GetParam() == Backend::checking ? grid_laplacian(11, 10, 9) : grid_laplacian(30, 30, 30);
  const Statistics statistics = solve(A, Owners(A.size()), options("max-iterations=2")).statistics;
  Offset crossed = 0;
  for (const LedgerRow& row : statistics.ledger) {
    if (row.phase != "transfer" && row.level == 0) crossed += row.bytes_to_device + row.bytes_to_host;
  }
  EXPECT_LT(crossed, 2500);
  EXPECT_GE(statistics.levels[0].bytes_to_device, 12 * statistics.levels[0].nonzeros);
}

TEST_P(Placement, WhatPassesTheMemoryLimitRunsOnTheHost) {
  const Rows A = grid();
  const Offset usual = solve(A).statistics.peak_device_bytes;
  const std::string automatic = GetParam() == Backend::cuda ? " device=auto" : "";
  for (const Offset limit : {usual - 1, usual / 2, Offset{1}}) {
    const Solved solved = solve(A, "device-memory=" + std::to_string(limit) + automatic);
    EXPECT_LT(solved.error, 1e-6);
    EXPECT_LE(solved.statistics.peak_device_bytes, limit);
    EXPECT_EQ(solved.statistics.levels[0].place, "host");
    EXPECT_THAT(solved.statistics.notes, Contains(HasSubstr("do not fit in device memory")));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Placement, testing::Values(Backend::checking, Backend::cuda), backend_name);

}  // namespace
}  // namespace cairn::tests
