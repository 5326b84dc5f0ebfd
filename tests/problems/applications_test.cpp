// The problems that stand for applications, against element-by-element assembly and their conservation laws.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "drivers/problems/problems.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {
namespace {

using Entries = std::map<std::pair<Global, Global>, double>;
using Gradient = std::array<double, 3>;

ProblemSpec spec_of(Problem problem, const Triple& size, const Triple& ranks = {}) {
  return {problem, {size, false, ranks, is_flat(problem)}};
}

// In the grid's natural order, whatever the ranks.
Entries entries_of(const ProblemSpec& spec, int ranks = 1) {
  const Grid grid = spec.grid.on(ranks);
  const Stencil stencil = stencil_of(spec, grid);
  const Box whole{{}, grid.points()};
  std::map<Global, Global> place;
  for (Index i = 0; i < whole.volume(); ++i) place[stencil.shuffled ? i : grid.row(whole.point(i))] = i;
  const int size = stencil.unknowns;
  const auto natural = [&](Global row) { return place.at(row / size) * size + row % size; };
  Entries entries;
  for (int rank = 0; rank < ranks; ++rank) {
    const LocalRows A = assemble(grid, rank, stencil);
    for (Offset i = 0; i < A.rows(); ++i) {
      for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
        EXPECT_TRUE(k == A.offsets[i] || A.columns[k - 1] < A.columns[k]);
        entries[{natural(A.first_row + i), natural(A.columns[k])}] = A.values[k];
      }
    }
  }
  return entries;
}

// Multilinear elements by Gauss quadrature. Node (i, j, k) lies between widths [i] and [i + 1] along x, and
// so on. A width of zero is no element. form(a, b, g, h) is the integrand for gradients g and h of components
// a and b.
template <class Form>
Entries by_quadrature(const std::vector<std::vector<double>>& widths, int size, Form form) {
  const int axes = static_cast<int>(widths.size());
  Box nodes{{}, {1, 1, 1}};
  Box elements = nodes;
  for (int d = 0; d < axes; ++d) nodes.extent[d] = (elements.extent[d] = std::ssize(widths[d])) - 1;
  Entries entries;
  for (Index e = 0; e < elements.volume(); ++e) {
    const Triple element = elements.point(e);
    double weight = 1;
    for (int d = 0; d < axes; ++d) weight *= widths[d][element[d]] / 2;
    for (int gauss = 0; weight > 0 && gauss < 1 << axes; ++gauss) {
      std::map<Global, Gradient> gradients;
      for (int corner = 0; corner < 1 << axes; ++corner) {
        Triple node{};
        Gradient g{1, 1, axes - 2.0};
        for (int d = 0; d < axes; ++d) {
          const int upper = corner >> d & 1;
          node[d] = element[d] - 1 + upper;
          const double value = 0.5 + ((gauss >> d & 1) == upper ? 0.5 : -0.5) / std::sqrt(3.0);
          for (int c = 0; c < axes; ++c) g[c] *= c == d ? (2 * upper - 1) / widths[d][element[d]] : value;
        }
        if (nodes.contains(node)) gradients[nodes.number(node)] = g;
      }
      for (const auto& [i, g] : gradients) {
        for (const auto& [j, h] : gradients) {
          for (int k = 0; k < size * size; ++k) {
            entries[{i * size + k / size, j * size + k % size}] += weight * form(k / size, k % size, g, h);
          }
        }
      }
    }
  }
  return entries;
}

double dot(const Gradient& g, const Gradient& h) { return g[0] * h[0] + g[1] * h[1] + g[2] * h[2]; }

void expect_close(const Entries& found, const Entries& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (const auto& [at, value] : expected)
    ASSERT_NEAR(found.at(at), value, 1e-12) << at.first << ", " << at.second;
}

TEST(Applications, FiniteElementsMatchQuadrature) {
  const auto hooke = [](int a, int b, const Gradient& g, const Gradient& h) {
    return 15.0 / 26 * g[a] * h[b] + 5.0 / 13 * (g[b] * h[a] + (a == b ? dot(g, h) : 0));
  };
  expect_close(entries_of(spec_of(Problem::beam, {3, 3, 2})),
               by_quadrature({{1, 1, 1, 0}, {0, 1, 1, 0}, {0, 1, 0}}, 3, hooke));

  const auto laplace = [](int, int, const Gradient& g, const Gradient& h) { return dot(g, h); };
  expect_close(entries_of(spec_of(Problem::stretched, {3, 2, 2})),
               by_quadrature({{1, 1, 1, 1}, {1, 1, 1}, {0.01, 0.1, 1}}, 1, laplace));

  const auto oblique = [](int, int, const Gradient& g, const Gradient& h) {
    const Gradient along{std::sqrt(3.0) / 2, 0.5, 0};
    return 1e-3 * dot(g, h) + 0.999 * dot(g, along) * dot(h, along);
  };
  expect_close(entries_of(spec_of(Problem::rotated, {3, 2, 1})),
               by_quadrature({{1, 1, 1, 1}, {1, 1, 1}}, 1, oblique));
}

TEST(Applications, DoNotDependOnTheRanksAndOnlyConvectionIsUnsymmetric) {
  for (const std::string& name : all_problem_names()) {
    SCOPED_TRACE(name);
    const Problem problem = problem_named(name);
    const Global layers = is_flat(problem) ? 1 : 5;
    const Entries A = entries_of(spec_of(problem, {9, 4, layers}));
    EXPECT_EQ(entries_of(spec_of(problem, {9, 4, layers}), 12), A);
    EXPECT_EQ(entries_of(spec_of(problem, {9, 4, layers}, {2, 5, 1}), 10), A);
    const bool symmetric = std::ranges::all_of(A, [&](const auto& entry) {
      return entry.second == A.at({entry.first.second, entry.first.first});
    });
    EXPECT_EQ(symmetric, problem != Problem::convection);
  }
}

// What enters a cell leaves it, so columns sum to what rows do: the diffusion through the walls.
TEST(Applications, ConvectionConservesMass) {
  std::map<Global, double> rows;
  std::map<Global, double> columns;
  for (const auto& [at, value] : entries_of(spec_of(Problem::convection, {6, 6, 6}))) {
    rows[at.first] += value;
    columns[at.second] += value;
  }
  for (const auto& [i, sum] : rows) ASSERT_NEAR(columns.at(i), sum, 1e-14) << i;
  EXPECT_NEAR(rows.at(0), 3 * 6e-5, 1e-14);
  EXPECT_NEAR(rows.at(1 + 6 + 36), 0, 1e-14);
}

TEST(Applications, ShuffledIsLaplaceInTheOrderOfTheHashes) {
  std::set<std::pair<double, Global>> order;
  for (Global i = 0; i < 60; ++i) order.emplace(hashed_unit(i), i);
  std::map<Global, Global> number;
  for (const auto& [hash, i] : order) number.emplace(i, number.size());
  Entries expected;
  for (const auto& [at, value] : entries_of(spec_of(Problem::laplace, {3, 4, 5}))) {
    expected[{number.at(at.first), number.at(at.second)}] = value;
  }
  EXPECT_EQ(entries_of(spec_of(Problem::shuffled, {3, 4, 5})), expected);
}

void expect_as_on_the_host(const Exec& device) {
  for (const std::string& name : all_problem_names()) {
    SCOPED_TRACE(name);
    const ProblemSpec spec = spec_of(problem_named(name), {14, 24, is_flat(problem_named(name)) ? 1 : 4});
    const Grid grid = spec.grid.on(4);
    const LocalRows expected = assemble(grid, 1, stencil_of(spec, grid));
    const PlacedRows found = assemble(device, grid, 1, stencil_of(spec, grid));
    ASSERT_TRUE(std::ranges::equal(download(found.offsets), expected.offsets));
    ASSERT_TRUE(std::ranges::equal(download(found.narrow_columns), expected.columns));
    // Only the last bits of powers and sines may differ.
    const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-12 * (1 + std::abs(b)); };
    EXPECT_TRUE(std::ranges::equal(download(found.values), expected.values, close));
  }
}

TEST(Applications, TheEmulatedDeviceMakesWhatTheHostDoes) {
  Ledger ledger;
  expect_as_on_the_host(*make_checking_exec(ledger));
}

TEST(GpuApplications, TheGpuMakesWhatTheHostDoes) {
  if (!gpu_available()) GTEST_SKIP() << "no GPU";
  Ledger ledger;
  expect_as_on_the_host(*make_cuda_exec(ledger));
}

}  // namespace
}  // namespace cairn
