// Seeded random matrices, scalings, orderings and partitions, under the defaults.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

class AnySystem : public OnEachDevice {
 protected:
  template <class Check>
  void for_seeds(const Check& check) {
    for (unsigned seed = 1; seed <= (GetParam() == Backend::checking ? 2U : 12U); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      random.seed(seed);
      check(seed, 20 + draw(GetParam() == Backend::checking ? 100 : 1500));
    }
  }

  int draw(int count) { return static_cast<int>(random() % count); }

  // In a random order, on ranks with random shares, some of which may be empty.
  Solved solve_shuffled(const Rows& A) {
    std::vector<int> place(A.size());
    std::iota(place.begin(), place.end(), 0);
    std::shuffle(place.begin(), place.end(), random);
    Rows shuffled(A.size());
    Owners owners(A.size());
    for (const std::size_t i : below(A.size())) {
      for (const auto& [j, value] : A[i]) shuffled[place[i]][place[j]] = value;
      owners[i] = i > 0 && draw(static_cast<int>(A.size()) / 3) > 0 ? owners[i - 1] : draw(comm.size());
    }
    std::ranges::sort(owners);
    return solve(shuffled, owners, options(draw(2) == 0 ? "matrix-format=sliced" : ""));
  }

  std::mt19937 random;
};

Rows scaled(Rows A, double factor) {
  for (auto& row : A) {
    for (auto& [j, value] : row) value *= factor;
  }
  return A;
}

TEST_P(AnySystem, ASymmetricOneSolvesAlikeAtAnySignScaleOrderAndPartition) {
  for_seeds([&](unsigned seed, int rows) {
    const Rows A = random_graph_laplacian(rows, seed, draw(3));
    const Solved plain = solve(A);
    const Solved changed = solve_shuffled(scaled(A, (draw(2) == 0 ? -1 : 1) * std::pow(10, draw(401) - 200)));
    EXPECT_TRUE(plain.result.converged && changed.result.converged);
    EXPECT_EQ(changed.result.krylov + changed.result.precision, "pcgmixed");
    EXPECT_NEAR(changed.result.iterations, plain.result.iterations, 4);
    EXPECT_LT(changed.error, 1e-4);
  });
}

TEST_P(AnySystem, ANonsymmetricOneSolvesWithRowsOfAnySignAndSize) {
  for_seeds([&](unsigned seed, int rows) {
    Rows A = random_matrix(rows, seed);
    const int decades = draw(2) * 3;
    for (auto& row : A)
      row = scaled({row}, (decades > 0 && draw(9) == 0 ? -1 : 1) * std::pow(10, draw(decades + 1)))[0];
    const Solved solved = solve_shuffled(A);
    EXPECT_TRUE(solved.result.converged) << solved.result.reason;
    EXPECT_LT(solved.error, 1e-4);
  });
}

TEST_P(AnySystem, AConsistentSingularOneWithManyIslandsConverges) {
  for_seeds([&](unsigned seed, int rows) {
    Rows A;
    while (std::ssize(A) < rows) {
      const auto first = static_cast<int>(A.size());
      for (const auto& row : random_graph_laplacian(2 + draw(draw(2) == 0 ? 6 : rows), seed + first, 2, 0)) {
        A.emplace_back();
        for (const auto& [j, value] : row) A.back()[first + j] = value;
      }
    }
    const Solved solved = solve_shuffled(A);
    EXPECT_TRUE(solved.result.converged) << solved.result.reason;
    EXPECT_LE(solved.result.iterations, 30);
  });
}

TEST_P(AnySystem, LowPrecisionCostsFewIterationsAtHighContrast) {
  for_seeds([&](unsigned seed, int rows) {
    const Rows A = random_graph_laplacian(rows, seed, 5 + draw(6));
    const Solved mixed = solve(A, "matrix-format=sliced");
    EXPECT_TRUE(mixed.result.converged) << mixed.result.reason;
    EXPECT_LE(mixed.result.iterations, solve(A, "precision=double").result.iterations + 4);
  });
}

INSTANTIATE_TEST_SUITE_P(All, AnySystem, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
