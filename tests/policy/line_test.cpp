// Lines, their partitioned solve against elimination with row interchanges, and the smoother.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "relax/tridiagonal.hpp"
#include "tests/policy/matrices.hpp"
#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

// Each row's entries below, on and above the diagonal.
using Bands = std::vector<std::array<double, 3>>;

// Dense elimination with partial pivoting, in extended precision.
Vector pivoted_solve(const Bands& T, const Vector& b) {
  const int n = static_cast<int>(T.size());
  std::vector<std::vector<long double>> M(n, std::vector<long double>(n + 1));
  for (const int i : below(n)) {
    for (const int j : Range<int>{std::max(i - 1, 0), std::min(i + 2, n)}) M[i][j] = T[i][j - i + 1];
    M[i][n] = b[i];
  }
  for (const int k : below(n - 1)) {
    if (std::abs(M[k + 1][k]) > std::abs(M[k][k])) std::swap(M[k], M[k + 1]);
    const long double factor = M[k + 1][k] / M[k][k];
    for (const int j : Range<int>{k, n + 1}) M[k + 1][j] -= factor * M[k][j];
  }
  for (int i = n - 1; i >= 0; --i) {
    for (const int j : Range<int>{i + 1, n}) M[i][n] -= M[i][j] * M[j][n];
    M[i][n] /= M[i][i];
  }
  Vector x;
  for (const auto& row : M) x.push_back(static_cast<double>(row[n]));
  return x;
}

// |b - T x| over |T| |x|, in the maximum norm.
double backward_error(const Bands& T, const Vector& b, const Vector& x) {
  const int n = static_cast<int>(T.size());
  double residual = 0;
  double entry = 0;
  double size = 0;
  for (const int i : below(n)) {
    long double r = b[i];
    for (const int j : Range<int>{std::max(i - 1, 0), std::min(i + 2, n)}) {
      r -= static_cast<long double>(T[i][j - i + 1]) * x[j];
      entry = std::max(entry, std::abs(T[i][j - i + 1]));
    }
    if (!std::isfinite(r)) return HUGE_VAL;
    residual = std::max(residual, static_cast<double>(std::abs(r)));
    size = std::max(size, std::abs(x[i]));
  }
  return residual / (entry * size);
}

class LineSolves : public OnEachBackend {
 protected:
  // Solves all systems at once, with their points scattered and each point's two sides in either order.
  template <class T>
  std::vector<Vector> solve(const std::vector<Bands>& systems, const std::vector<Vector>& sides) {
    std::vector<Index> points(7);  // These many are on no line.
    for (const Bands& system : systems) points.resize(points.size() + system.size());
    std::iota(points.begin(), points.end(), 0);
    std::shuffle(points.begin(), points.end(), random);
    std::vector<LineLinks> links(points.size(), {{no_link, no_link}});
    std::vector<LineRow> rows(points.size());
    std::vector<T> r(points.size());
    const Index* at = points.data();
    for (const std::size_t s : below(systems.size())) {
      for (const std::size_t i : below(systems[s].size())) {
        const auto side = random() % 2;
        links[*at].to[side] = i > 0 ? at[-1] : no_link;
        links[*at].to[1 - side] = i + 1 < systems[s].size() ? at[1] : no_link;
        rows[*at].to[side] = systems[s][i][0];
        rows[*at].diagonal = systems[s][i][1];
        rows[*at].to[1 - side] = systems[s][i][2];
        r[*at++] = static_cast<T>(sides[s][i]);
      }
    }
    const LineSolver<T> solver(*exec, trace_lines(*exec, upload(*exec, links), 1000),
                               upload(*exec, rows).view());
    Buffer<T> x = upload(*exec, r);
    solver.solve(x.view(), {}, 1, x.span());
    const std::vector<T> all = download(x);
    std::vector<Vector> solutions(systems.size());
    at = points.data();
    for (const std::size_t s : below(systems.size())) {
      while (solutions[s].size() < systems[s].size()) solutions[s].push_back(all[*at++]);
    }
    return solutions;
  }

  // The solve is backward stable, and agrees with the reference as far as `condition` allows.
  template <class T = double>
  void expect_accurate(double condition, const std::function<std::array<double, 3>(int)>& row) {
    std::vector<Bands> systems;
    std::vector<Vector> sides;
    for (const int n : below(41)) {  // Even lengths, since an odd zero-diagonal system is singular.
      Bands& system = systems.emplace_back();
      for (const int i : below(n < 40 ? 2 + 2 * (n % 20) : 300)) system.push_back(row(i));
      sides.push_back(random_vector(system.size(), n));
    }
    const std::vector<Vector> solutions = solve<T>(systems, sides);
    const double tolerance = 100 * std::numeric_limits<T>::epsilon();
    for (const std::size_t s : below(systems.size())) {
      EXPECT_LT(backward_error(systems[s], sides[s], solutions[s]), tolerance) << s;
      EXPECT_LT(distance({solutions[s]}, {pivoted_solve(systems[s], sides[s])}), tolerance * condition) << s;
    }
  }

  double between(double least, double most) { return std::uniform_real_distribution(least, most)(random); }
  std::mt19937 random{5};
};

TEST_P(LineSolves, DominantSystems) {
  const auto row = [&](int) { return std::array{between(-1, 1), between(2.5, 3), between(-1, 1)}; };
  expect_accurate(10, row);
  expect_accurate<float>(10, row);
}

TEST_P(LineSolves, ZeroAndTinyDiagonals) {
  expect_accurate(300, [](int) { return std::array{1.0, 0.0, 1.0}; });
  expect_accurate(1e4, [&](int) { return std::array{between(0.9, 1.1), 0.0, between(-1.1, -0.9)}; });
  expect_accurate(300, [](int) { return std::array{-1.0, 1e-13, -1.0}; });
}

// Pivots of both sizes come in no order, so some 2 x 2 pivots lie across the end of a part.
TEST_P(LineSolves, IndefiniteSystems) {
  expect_accurate(1e7, [&](int) { return std::array{between(-1, 1), between(-1, 1), between(-1, 1)}; });
}

TEST_P(LineSolves, IllConditionedSystems) {
  expect_accurate(1e5, [](int) { return std::array{-1.0, 2.0, -1.0}; });
  // Conductances that fall by nine decades along the longest line.
  expect_accurate(1e11, [](int i) {
    const double left = std::pow(10, -0.03 * i);
    const double right = std::pow(10, -0.03 * (i + 1));
    return std::array{-left, left + right, -right};
  });
}

TEST_P(LineSolves, RingsAndLongPathsAreCutIntoLines) {
  constexpr Index n = 900;
  constexpr Index longest = 64;
  std::vector<LineLinks> links;
  for (const Index i : below(n)) {  // Three rings of 100 points, and a path.
    const Index ring = i / 100 * 100;
    links.push_back(i < 300 ? LineLinks{{ring + (i + 1) % 100, ring + (i + 99) % 100}}
                            : LineLinks{{i > 300 ? i - 1 : no_link, i + 1 < n ? i + 1 : no_link}});
  }
  const Lines lines = trace_lines(*exec, upload(*exec, links), longest);
  links = download(lines.links);
  const std::vector<Index> lengths = download(lines.lengths);
  const std::vector<Index> heads = download(lines.heads);
  std::vector<int> visits(n);
  for (const std::size_t line : below(heads.size())) {
    Index length = 0;
    for (Index at = heads[line], previous = no_link; at != no_link && length <= n; ++length) {
      ++visits[at];
      previous = std::exchange(at, links[at].to[links[at].side_after(previous)]);
    }
    EXPECT_EQ(length, lengths[line]);
    EXPECT_LE(length, longest);
  }
  for (const Index i : below(n)) EXPECT_EQ(visits[i], links[i].count() > 0 ? 1 : 0) << i;
  EXPECT_TRUE(std::ranges::is_sorted(lengths));
  EXPECT_LT(heads.size(), n / 8) << "most lines are long";
}

using LineSmoothing = OnEachDevice;

// With one level, the smoother is all that there is.
TEST_P(LineSmoothing, SolvesAlongWhicheverDirectionIsStrong) {
  const int side = GetParam() == Backend::checking ? 4 : 9;
  for (const int axis : {0, 1}) {
    std::array widths{Vector(side, 1), Vector(side, 1), Vector(side + 3, 1)};
    widths[axis] = Vector(Offset{4} * side, 0.002);
    const Rows A = trilinear(widths);
    const int planes = side + 2;
    Owners whole_planes;  // So that no line is cut.
    for (const auto i : below(std::ssize(A)))
      whole_planes.push_back(static_cast<int>(i * planes / std::ssize(A) * comm.size() / planes));
    for (const auto& [format, most] :
         {std::pair("precision=double", 20), {"matrix-format=csr", 20}, {"matrix-format=sliced", 50}}) {
      const Solved solved =
          solve(A, whole_planes, options(std::string("max-levels=1 smoother=line ") + format));
      EXPECT_TRUE(solved.result.converged) << format;
      EXPECT_EQ(solved.result.krylov, "pcg") << format;
      EXPECT_LE(solved.result.iterations, most) << format;
    }
  }
}

TEST_P(LineSmoothing, ServesMatricesWithNoLinesWithCutLinesAndWithConvection) {
  const int side = GetParam() == Backend::checking ? 5 : 13;
  for (const Rows& A : {grid(), trilinear({Vector(side, 1), Vector(side, 1), graded(2 * side, 0.01, 1)}),
                        upwind_convection(2 * side, 100, 3), random_graph_laplacian(150, 1, 4)}) {
    const Solved solved = solve(A, "smoother=line");
    EXPECT_TRUE(solved.result.converged);
    EXPECT_LE(solved.result.iterations, 25);
    EXPECT_TRUE(solved.result.notes.empty());
  }
}

INSTANTIATE_TEST_SUITE_P(All, LineSolves, all_backends, backend_name);
INSTANTIATE_TEST_SUITE_P(All, LineSmoothing, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
