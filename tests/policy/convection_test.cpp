// The smoothers on matrices whose eigenvalues are not real.
#include <algorithm>

#include "tests/policy/matrices.hpp"
#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

class Convection : public OnEachDevice {
 protected:
  int side() const { return GetParam() == Backend::checking ? 12 : 64; }
};

TEST_P(Convection, TheDefaultSmootherIsNeverMuchWorseThanPlainL1Jacobi) {
  for (const double peclet : {1.0, 4.0, 8.0}) {
    for (const Rows& A :
         {central_convection(side(), peclet, 0.75 * peclet), upwind_convection(side(), peclet, 1)}) {
      const Solved plain = solve(A, "krylov=gmres smoother=l1-jacobi weight=1");
      const Solved chosen = solve(A, "krylov=gmres");
      EXPECT_TRUE(chosen.result.converged) << peclet;
      EXPECT_LE(chosen.result.iterations, 1.25 * plain.result.iterations + 2) << peclet;
    }
  }
}

// With no Krylov method to hide it, a smoother that amplifies some mode makes the cycle diverge.
TEST_P(Convection, ChebyshevAmplifiesNoMode) {
  for (const int degree : {2, 4}) {
    const Solved solved =
        solve(upwind_convection(side(), 1000, 700),
              "krylov=none max-iterations=60 smoother=chebyshev chebyshev-degree=" + std::to_string(degree));
    EXPECT_TRUE(solved.result.converged) << degree;
    EXPECT_LT(std::ranges::max(solved.result.history), 2) << degree;
  }
}

TEST_P(Convection, BiCgStabInFp32KeepsUpWithFp64AndMovesFewerBytes) {
  for (const Rows& A : {upwind_convection(side(), 100, 70), central_convection(side(), 3, 1)}) {
    const Solved narrow = solve(A, "krylov=bicgstab tol=1e-12 matrix-format=sliced");
    const Solved wide = solve(A, "krylov=bicgstab tol=1e-12 precision=double");
    EXPECT_TRUE(narrow.result.converged);
    EXPECT_TRUE(narrow.result.notes.empty());
    EXPECT_LE(narrow.result.iterations, 1.3 * wide.result.iterations + 2);
    EXPECT_LT(narrow.error, 1e-9);
    const auto vector_bytes = [](const Solved& solved) {
      double bytes = 0;
      for (const LedgerRow& row : solved.statistics.ledger)
        bytes += row.phase == "solve" && row.stage == "vectors" ? static_cast<double>(row.kernel_bytes) : 0;
      return bytes / solved.result.iterations;
    };
    EXPECT_LE(vector_bytes(narrow), 0.6 * vector_bytes(wide));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Convection, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
