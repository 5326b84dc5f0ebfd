// A scaled system behaves like the unscaled one, and a well-scaled one is left alone.
#include <cmath>

#include "tests/verdict/support.hpp"

namespace cairn::tests {
namespace {

// Coefficients over this many decades, with one side fixed.
Rows rough_diffusion(int side, double decades) {
  const Vector k = random_scales(1UL * side * side, 5, decades);
  Rows A = insulated_square(side, k);
  for (const int i : below(side)) A[i][i] += 2 * k[i];
  return A;
}

Rows with_wind(Rows A, int side) {
  for (const int i : below(side * side)) {
    A[i][i] += 3;
    if (i % side > 0) A[i][i - 1] -= 3;
  }
  return A;
}

TEST_P(Verdicts, ScaledRowsOrColumnsCostFewIterations) {
  const int side = size(64, 9);
  const std::size_t rows = 1UL * side * side;
  const Vector D = random_scales(rows, 1, 2);
  const Vector E = random_scales(rows, 2, 4);
  const std::map<std::string, Rows> matrices{{"constant", plane_laplacian(side)},
                                             {"rough", rough_diffusion(side, 2)},
                                             {"wind", with_wind(plane_laplacian(side), side)}};
  const std::map<std::string, std::pair<Vector, Vector>> scalings{
      {"rows", {D, {}}}, {"both alike", {E, E}}, {"columns", {{}, D}}};
  for (const auto& [name, A] : matrices) {
    const int unscaled = solve(A, Vector(rows, 1)).iterations;
    for (const auto& [kind, factors] : scalings) {
      const Vector b = factors.first.empty() ? Vector(rows, 1) : factors.first;
      const Outcome outcome = solve(scaled(A, factors.first, factors.second), b);
      EXPECT_TRUE(outcome.converged) << name << ", " << kind;
      EXPECT_LE(outcome.exact, 1e-8);
      EXPECT_LE(outcome.iterations, 1.5 * unscaled) << name << ", " << kind;
    }
  }
}

TEST_P(Verdicts, RegionsInOtherUnitsAreScaledBackAndScaledRowsKeepPcgAtAnyContrast) {
  const int side = size(60, 10);
  const std::size_t rows = 1UL * side * side;
  Vector halves(rows);
  for (const int i : below(side * side)) halves[i] = i % side < side / 2 ? 1 : 1e3;
  const Rows plain = plane_laplacian(side);
  const Rows rough = beside(rough_diffusion(side, 6), plane_laplacian(3));
  const Vector D = random_scales(rough.size(), 1, 2);
  for (const auto& [A, by_rows, by_columns] :
       {std::tuple{plain, halves, Vector()}, {plain, halves, halves}, {rough, D, Vector()}}) {
    const Outcome outcome = solve(scaled(A, by_rows, by_columns), by_rows, "tol=1e-7");
    EXPECT_LE(outcome.exact, 1e-7);
    EXPECT_EQ(outcome.krylov, "pcg");
    EXPECT_LE(outcome.iterations, 1.5 * solve(A, Vector(A.size(), 1), "tol=1e-7").iterations);
  }
}

TEST_P(Verdicts, HighContrastElasticityAndShiftsAreNotScaled) {
  const int side = size(30, 8);
  Rows shifted = plane_laplacian(side);
  for (const int i : below(side * side)) shifted[i][i] = 3.5;
  for (const Rows& A : {rough_diffusion(side, 8), with_wind(rough_diffusion(side, 6), side), shifted,
                        without_first(plane_strain(side, 3, 9), 8)}) {
    WholeSolver whole = solver("block-size=1");
    EXPECT_THAT(whole.setup(A).solver.statistics().notes, Not(Contains(HasSubstr("scaled"))));
  }
}

// Water and oil balances. A cell's unknowns are its pressure in pascals, and its saturation.
Rows two_phase(int side) {
  Rows pressure = insulated_square(side, random_values(1UL * side * side, 1, 1, 9));
  pressure.back()[side * side - 1] += 5;
  Rows A(2 * pressure.size());
  for (const int i : below(side * side)) {
    for (const auto& [phase, mobility, sign] : {std::tuple{0, 1e-6, 1.0}, {1, 9e-6, -1.0}}) {
      auto& row = A[2 * i + phase];
      for (const auto& [j, value] : pressure[i]) row[2 * j] = mobility * value;
      const double speed = sign / (4 + 4 * phase);
      row[2 * i + 1] = sign / 8 + 2 * speed;
      if (i % side > 0) row[2 * (i - 1) + 1] = -speed;
      if (i >= side) row[2 * (i - side) + 1] = -speed;
    }
  }
  return A;
}

TEST_P(Verdicts, CoupledBalancesAreScaledByTheirDiagonalBlocks) {
  const Rows A = two_phase(size(18, 6));
  Vector b(A.size());
  b[0] = 1;
  WholeSolver whole = solver("block-size=2");
  EXPECT_LE(whole.setup(A).solve(b).exact, 1e-8);
  EXPECT_THAT(whole.solver.statistics().notes, Contains(HasSubstr("inverse diagonal block")));
  EXPECT_LE(solve(A, b).exact, 1e-8);
}

TEST_P(Verdicts, TheCycleOfAScaledMatrixIsTheScaledCycle) {
  const Rows A = plane_laplacian(size(30, 9));
  Vector D = random_scales(A.size(), 1, 4);
  // Powers of two leave even the ties of the coarsening as they are.
  for (double& factor : D) factor = std::exp2(std::ilogb(factor));
  Vector r = random_values(A.size(), 2);
  const Vector expected = solver().setup(A).apply(r);
  for (const std::size_t i : below(r.size())) r[i] *= D[i];
  Vector z = solver().setup(scaled(A, D, D)).apply(r);
  for (const std::size_t i : below(r.size())) z[i] *= D[i];
  EXPECT_THAT(z, testing::Pointwise(testing::DoubleNear(1e-5), expected));
}

}  // namespace
}  // namespace cairn::tests
