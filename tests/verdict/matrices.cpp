#include "tests/verdict/matrices.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

namespace cairn::tests {

void join(Rows& A, int i, int j, double weight) {
  A[i][i] += weight;
  A[j][j] += weight;
  A[i][j] -= weight;
  A[j][i] -= weight;
}

Rows beside(Rows A, const Rows& B) {
  const auto first = static_cast<int>(A.size());
  for (const auto& row : B) {
    A.emplace_back();
    for (const auto& [j, value] : row) A.back()[first + j] = value;
  }
  return A;
}

Rows scaled(Rows A, const Vector& rows, const Vector& columns) {
  for (const std::size_t i : below(A.size())) {
    for (auto& [j, value] : A[i]) value *= (rows.empty() ? 1 : rows[i]) * (columns.empty() ? 1 : columns[j]);
  }
  return A;
}

Vector times(const Rows& A, const Vector& x) {
  Vector product(A.size());
  for (const std::size_t i : below(A.size())) {
    for (const auto& [j, value] : A[i]) product[i] += value * x[j];
  }
  return product;
}

Vector random_values(std::size_t size, unsigned seed, double least, double most) {
  std::mt19937 random(seed);
  Vector values(size);
  for (double& value : values) value = least + (most - least) * static_cast<double>(random()) * 0x1p-32;
  return values;
}

Vector random_scales(std::size_t size, unsigned seed, double decades) {
  Vector values = random_values(size, seed, -decades / 2, decades / 2);
  for (double& value : values) value = std::pow(10, value);
  return values;
}

Vector with_mean(Vector values, double mean) {
  const double before =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value = value - before + mean;
  return values;
}

Rows chain(const Vector& weights) {
  Rows A(weights.size() + 1);
  for (const int i : below(static_cast<int>(weights.size()))) join(A, i, i + 1, weights[i]);
  return A;
}

Rows insulated_square(int side, const Vector& conductivities) {
  const Vector& k = conductivities;
  Rows A(k.size());
  for (const int i : below(side * side)) {
    for (const int j : {i % side + 1 < side ? i + 1 : -1, i + side < side * side ? i + side : -1}) {
      if (j >= 0) join(A, i, j, 2 * k[i] * k[j] / (k[i] + k[j]));
    }
  }
  return A;
}

Rows insulated_cube(int side) {
  const int points = side * side * side;
  Rows A(points);
  for (const int i : below(points)) {
    for (const int stride : {1, side, side * side}) {
      if (i / stride % side + 1 < side) join(A, i, i + stride, 1);
    }
  }
  return A;
}

Rows plane_laplacian(int side) {
  const int points = side * side;
  Rows A = insulated_square(side, Vector(points, 1));
  for (const int i : below(points)) A[i][i] = 4;
  return A;
}

Rows power_law_graph(int nodes, unsigned seed) {
  std::mt19937 random(seed);
  Rows A(nodes);
  std::vector<int> ends{0, 1};
  join(A, 0, 1, 1);
  for (const int node : Range<int>{2, nodes}) {
    std::set<int> targets;
    for (int k = 0; k < 3; ++k) targets.insert(ends[random() % ends.size()]);
    for (const int target : targets) {
      join(A, node, target, 1);
      ends.insert(ends.end(), {node, target});
    }
  }
  return A;
}

Rows plane_strain(int nx, int ny, double ratio) {
  // Six times the integral over a unit square of the products of two shape functions' derivatives.
  const auto integral = [](int a, int by_a, int c, int by_c) {
    double product = 6;
    for (const int axis : {0, 1}) {
      const int p = (a >> axis & 1) * 2 - 1;
      const int q = (c >> axis & 1) * 2 - 1;
      const std::array<double, 4> factors{p == q ? 1.0 / 3 : 1.0 / 6, p / 2.0, q / 2.0, 1.0 * p * q};
      product *= factors.at((by_a == axis ? 1 : 0) + (by_c == axis ? 2 : 0));
    }
    return std::round(2 * product) / 2;
  };
  const int rows = 2 * (nx + 1) * (ny + 1);
  Rows A(rows);
  for (const int cell : below(nx * ny)) {
    const auto node = [&](int corner) {
      return (cell / ny + corner % 2) * (ny + 1) + cell % ny + corner / 2;
    };
    for (const int entry : below(64)) {
      const int a = entry / 16;
      const int c = entry / 4 % 4;
      const int u = entry / 2 % 2;
      const int v = entry % 2;
      A[2 * node(a) + u][2 * node(c) + v] += ratio * integral(a, u, c, v) + integral(a, v, c, u) +
                                             (u == v ? integral(a, 0, c, 0) + integral(a, 1, c, 1) : 0);
    }
  }
  return A;
}

Rows without_first(const Rows& A, int count) {
  Rows rest(A.size() - count);
  for (const std::size_t i : below(rest.size())) {
    for (const auto& [j, value] : A[i + count]) {
      if (j >= count) rest[i][j - count] = value;
    }
  }
  return rest;
}

}  // namespace cairn::tests
