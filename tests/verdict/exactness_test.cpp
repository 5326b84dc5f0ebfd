// Seeded random systems at the edge of what fp64 can do. "Converged" must hold in exact arithmetic, the
// reported residual must be the true one, and x must never be worse than the guess.
#include <cmath>
#include <random>

#include "tests/verdict/support.hpp"

namespace cairn::tests {
namespace {

struct Tally {
  int converged = 0;
  int failed = 0;

  void add(const Outcome& outcome, double of_guess) {
    ++(outcome.converged ? converged : failed);
    if (outcome.converged) {
      EXPECT_LE(outcome.exact, 1e-8);
    } else {
      EXPECT_NEAR(outcome.relative_residual, outcome.exact, 0.1 * outcome.exact) << outcome.reason;
      EXPECT_LE(outcome.exact, of_guess * (1 + 1e-9)) << outcome.reason;
    }
  }
};

// Each solve takes many times as long on a device or on several ranks.
unsigned seeds(Backend backend, const Comm& comm, unsigned most) {
  return most / (backend == Backend::host ? 1 : 40) / (comm.size() == 1 ? 1 : 10) + 6;
}

TEST_P(Verdicts, ASystemWithAFloatingIslandConvergesOnlyIfItHasASolution) {
  Tally tally;
  for (const std::string words : {"", "null-space=none max-iterations=150"}) {
    WholeSolver whole = solver(words);
    for (const unsigned seed : below(seeds(GetParam(), comm, words.empty() ? 2000 : 200))) {
      SCOPED_TRACE(words + " seed " + std::to_string(seed));
      std::mt19937 random(seed);
      Vector weights = random_values(2 + random() % 4, seed, 1, 10);
      // Whole numbers make the island singular exactly, and others to rounding.
      for (double& weight : weights) weight = seed % 4 == 0 ? weight : std::floor(weight);
      const Rows grid = plane_laplacian(2 + static_cast<int>(random() % size(14, 4)));
      const Rows A = beside(grid, chain(weights));
      Vector b = random_values(A.size(), seed);
      const bool consistent = seed % 3 == 0;
      if (consistent) b = times(A, b);
      const Outcome outcome = whole.setup(A).solve(b);
      tally.add(outcome, 1);
      if (consistent || words.empty()) {
        ASSERT_EQ(outcome.converged, consistent) << outcome.reason;
      }
    }
  }
  EXPECT_GT(tally.failed, tally.converged);
}

TEST_P(Verdicts, AWeaklyGroundedChainConvergesOnlyInExactArithmetic) {
  Tally tally;
  WholeSolver whole = solver();
  for (const unsigned seed : below(seeds(GetParam(), comm, 3000))) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    Rows A = chain(random_values(2 + random() % (seed % 50 == 0 ? size(300, 30) : 12), seed, 1, 10));
    const int decades = 3 + static_cast<int>(5 * seed % 13);
    A[0][0] += std::pow(10, -decades);
    const Outcome outcome = whole.setup(A).solve(random_values(A.size(), seed));
    tally.add(outcome, 1);
    if (decades <= 5) {
      ASSERT_TRUE(outcome.converged) << outcome.reason;
    }
  }
  EXPECT_GT(tally.failed, 0);
}

TEST_P(Verdicts, AFailedSolveIsNeverWorseThanItsGuess) {
  Tally tally;
  for (const std::string krylov : {"auto", "pcg", "gmres", "bicgstab", "none"}) {
    WholeSolver whole = solver("null-space=none max-iterations=40 krylov=" + krylov);
    for (const unsigned seed : below(seeds(GetParam(), comm, 200) / size(1, 3))) {
      SCOPED_TRACE(krylov + " seed " + std::to_string(seed));
      const int side = 2 + static_cast<int>(seed % size(15, 5));
      const Rows A = insulated_square(side, random_scales(1UL * side * side, seed, 2));
      // The guess is the least-squares solution, or is near it, or is zero.
      const Vector answer = random_values(A.size(), seed);
      const Vector b = with_mean(times(A, answer), std::pow(10, -1.0 * (seed % 5)));
      Vector guess = answer;
      for (double& value : guess) value *= 1 - 0.5 * (seed % 3);
      tally.add(whole.setup(A).solve(b, guess), exact_residual(A, b, guess));
    }
  }
  EXPECT_EQ(tally.converged, 0);
}

}  // namespace
}  // namespace cairn::tests
