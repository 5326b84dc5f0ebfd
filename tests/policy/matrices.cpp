#include "tests/policy/matrices.hpp"

#include <cmath>
#include <random>

namespace cairn::tests {
namespace {

Rows convection(int n, std::array<double, 2> peclet, double upwinding) {
  Rows A(Offset{n} * n);
  for (const int i : below(n * n)) {
    for (const int axis : {0, 1}) {
      const int stride = axis == 0 ? 1 : n;
      const double diffusion = 1 + upwinding * peclet[axis] / 2;
      A[i][i] += 2 * diffusion;
      if (i / stride % n > 0) A[i][i - stride] = -diffusion - peclet[axis] / 2;
      if (i / stride % n < n - 1) A[i][i + stride] = -diffusion + peclet[axis] / 2;
    }
  }
  return A;
}

}  // namespace

Rows central_convection(int n, double peclet_x, double peclet_y) {
  return convection(n, {peclet_x, peclet_y}, 0);
}
Rows upwind_convection(int n, double peclet_x, double peclet_y) {
  return convection(n, {peclet_x, peclet_y}, 1);
}

Rows trilinear(const std::array<Vector, 3>& widths) {
  std::array<int, 3> n{};
  for (const int axis : below(3)) n[axis] = static_cast<int>(widths[axis].size()) - 1;
  Rows A(Offset{n[0]} * n[1] * n[2]);
  for (const int i : below(n[0] * n[1] * n[2])) {
    const std::array at{i % n[0], i / n[0] % n[1], i / n[0] / n[1]};
    for (const int neighbour : below(27)) {
      const std::array step{neighbour % 3 - 1, neighbour / 3 % 3 - 1, neighbour / 9 - 1};
      std::array<double, 3> M{};
      std::array<double, 3> K{};
      bool inside = true;
      for (const int a : below(3)) {
        inside = inside && at[a] + step[a] >= 0 && at[a] + step[a] < n[a];
        const double left = widths[a][at[a]];
        const double right = widths[a][at[a] + 1];
        const double between = step[a] < 0 ? left : right;
        M[a] = step[a] == 0 ? (left + right) / 3 : between / 6;
        K[a] = step[a] == 0 ? 1 / left + 1 / right : -1 / between;
      }
      if (!inside) continue;
      A[i][i + step[0] + n[0] * (step[1] + n[1] * step[2])] =
          K[0] * M[1] * M[2] + M[0] * K[1] * M[2] + M[0] * M[1] * K[2];
    }
  }
  return A;
}

Vector graded(int cells, double first, double last) {
  Vector widths;
  for (const int k : below(cells)) widths.push_back(first * std::pow(last / first, k / (cells - 1.0)));
  return widths;
}

Rows random_graph(int points, int mean_degree, unsigned seed) {
  std::mt19937 random(seed);
  Rows A(points);
  for (const int i : below(points)) A[i][i] = 1e-3;
  for (int edge = 0; edge < points * mean_degree / 2; ++edge) {
    const int i = static_cast<int>(random() % points);
    const int j = static_cast<int>(random() % points);
    if (i == j) continue;
    A[i][j] = --A[j][i];
    ++A[i][i];
    ++A[j][j];
  }
  return A;
}

}  // namespace cairn::tests
