#include "tests/aggregation/bodies.hpp"

#include <cmath>
#include <random>

namespace cairn::tests {
namespace {

using Triple = std::array<int, 3>;

void for_points(const Triple& counts, const std::function<void(const Triple&)>& visit) {
  for (int n = 0; n < counts[0] * counts[1] * counts[2]; ++n)
    visit({n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]});
}

// The nodes of a grid, less the first `skipped` planes along x.
struct Grid {
  Triple cells;
  int skipped;

  Triple counts() const { return {cells[0] + 1 - skipped, cells[1] + 1, cells[2] + 1}; }
  int node(const Triple& at) const {
    return at[0] < skipped ? -1 : at[0] - skipped + counts()[0] * (at[1] + counts()[1] * at[2]);
  }
  Body empty_body(int size, const std::array<double, 3>& cell_size) const {
    Body body{size};
    for_points(counts(), [&](const Triple& at) {
      for (int d = 0; d < size; ++d)
        body.coordinates.push_back((at[d] + (d == 0 ? skipped : 0)) * cell_size[d]);
    });
    body.A.resize(body.coordinates.size());
    return body;
  }
};

// The integral over a cell of (d/dx_a of corner p's function) (d/dx_b of corner q's).
double integral(const Solid& solid, int dimensions, int p, int q, int a, int b) {
  double product = 1;
  for (int d = 0; d < dimensions; ++d) {
    const double slope_p = (p >> d & 1) != 0 ? 1 : -1;
    const double slope_q = (q >> d & 1) != 0 ? 1 : -1;
    const double h = solid.cell_size[d];
    if (d == a || d == b) {
      product *= a == b ? slope_p * slope_q / h : (d == a ? slope_p : slope_q) / 2;
    } else {
      product *= slope_p == slope_q ? h / 3 : h / 6;
    }
  }
  return product;
}

std::vector<double> element_matrix(const Solid& solid, int size) {
  const double mu = 0.5 / (1 + solid.poisson);
  const double lambda = 2 * mu * solid.poisson / (1 - 2 * solid.poisson);
  const int unknowns = size << size;
  std::vector<double> K;
  for (int i = 0; i < unknowns; ++i) {
    for (int j = 0; j < unknowns; ++j) {
      const auto term = [&](int a, int b) { return integral(solid, size, i / size, j / size, a, b); };
      K.push_back(lambda * term(i % size, j % size) + mu * term(j % size, i % size));
      for (int d = 0; d < size && i % size == j % size; ++d) K.back() += mu * term(d, d);
    }
  }
  return K;
}

// Rollers hold each of the planes x = 0, y = 0 and z = 0 along its normal only.
void hold(Body& body, Support support) {
  for (int i = 0; i < std::ssize(body.A); ++i) {
    if (body.coordinates[support == Support::rollers ? i : i - i % body.size] != 0) continue;
    body.load[i] = 0;
    if (support == Support::penalty) {
      body.A[i][i] *= 1e10;
      continue;
    }
    for (auto& [j, value] : body.A[i]) value = body.A[j][i] = j == i ? 1 : 0;
  }
}

std::vector<double> random_load(std::size_t size) {
  std::mt19937 random(3);
  std::vector<double> load(size);
  for (double& value : load) value = static_cast<double>(random()) * 0x1p-32;
  return load;
}

}  // namespace

Body make_body(const Solid& solid) {
  const int size = solid.cells[2] == 0 ? 2 : 3;
  const Grid grid{solid.cells, solid.support == Support::removed ? 1 : 0};
  Body body = grid.empty_body(size, solid.cell_size);
  const std::vector<double> K = element_matrix(solid, size);
  const int unknowns = size << size;
  for_points({solid.cells[0], solid.cells[1], std::max(solid.cells[2], 1)}, [&](const Triple& cell) {
    const double modulus = solid.modulus(cell);
    std::vector<int> rows;
    for (int i = 0; i < unknowns; ++i) {
      const int corner = i / size;
      const int node = grid.node({cell[0] + corner % 2, cell[1] + corner / 2 % 2, cell[2] + corner / 4});
      rows.push_back(node < 0 ? -1 : node * size + i % size);
    }
    for (int n = 0; n < unknowns * unknowns; ++n) {
      if (rows[n / unknowns] >= 0 && rows[n % unknowns] >= 0)
        body.A[rows[n / unknowns]][rows[n % unknowns]] += modulus * K[n];
    }
  });
  body.load = random_load(body.A.size());
  if (solid.support == Support::none) {
    const std::vector<double> displacement = body.load;
    for (std::size_t i = 0; i < body.A.size(); ++i) {
      body.load[i] = 0;
      for (const auto& [j, value] : body.A[i]) body.load[i] += value * displacement[j];
    }
  } else if (solid.support != Support::removed) {
    hold(body, solid.support);
  }
  return body;
}

Body make_truss(const Triple& cells) {
  const Grid grid{cells, 1};
  Body body = grid.empty_body(3, {1, 1, 1});
  for_points(grid.counts(), [&](Triple at) {
    at[0] += 1;
    const int i = grid.node(at);
    for_points({3, 3, 3}, [&](const Triple& step) {
      const Triple bar{step[0] - 1, step[1] - 1, step[2] - 1};
      const Triple end{at[0] + bar[0], at[1] + bar[1], at[2] + bar[2]};
      const int square = bar[0] * bar[0] + bar[1] * bar[1] + bar[2] * bar[2];
      bool inside = square == 1 || square == 2;
      for (int d = 0; d < 3; ++d) inside = inside && end[d] >= 0 && end[d] <= cells[d];
      for (int n = 0; n < 9 && inside; ++n) {
        const double stiffness = bar[n / 3] * bar[n % 3] / std::pow(square, 1.5);
        body.A[3 * i + n / 3][3 * i + n % 3] += stiffness;
        if (grid.node(end) >= 0) body.A[3 * i + n / 3][3 * grid.node(end) + n % 3] -= stiffness;
      }
    });
  });
  body.load = random_load(body.A.size());
  return without_zeros(body);
}

// A beam resists each component of u_j - u_i - (theta_i + theta_j) x axis / 2, and of theta_j - theta_i.
Body make_frame(const Triple& cells) {
  const int dimensions = cells[2] == 0 ? 2 : 3;
  const Grid grid{cells, 1};
  Body body = grid.empty_body(dimensions, {1, 1, 1});
  body.size = 3 * dimensions - 3;
  body.A.resize(body.coordinates.size() / dimensions * body.size);
  for_points(grid.counts(), [&](Triple end) {
    end[0] += 1;
    for (int n = 0; n < dimensions * body.size; ++n) {
      const int axis = n / body.size;
      const int unknown = n % body.size;
      Triple start = end;
      if (start[axis]-- == 0) continue;
      std::map<int, double> strain;
      for (const auto& [node, sign] : {std::pair(grid.node(start), -1), std::pair(grid.node(end), 1)}) {
        if (node < 0) continue;
        strain[node * body.size + unknown] = sign;
        if (unknown == axis || unknown >= dimensions) continue;
        const int angle = dimensions == 2 ? 2 : 6 - axis - unknown;
        strain[node * body.size + angle] = unknown == (axis + 1) % 3 ? -0.5 : 0.5;
      }
      for (const auto& [i, left] : strain) {
        for (const auto& [j, right] : strain) body.A[i][j] += left * right;
      }
    }
  });
  body.load = random_load(body.A.size());
  return body;
}

Body make_reservoir(int side) {
  const Grid grid{{side - 1, side - 1, 0}, 0};
  Body flow = grid.empty_body(2, {1, 1, 1});
  const auto add = [&](std::size_t cell, int other, double pressure, double water, double oil) {
    flow.A[2 * cell][2 * other] += 1e-6 * pressure;
    flow.A[2 * cell + 1][2 * other] += 9e-6 * pressure;
    flow.A[2 * cell][2 * other + 1] += water;
    flow.A[2 * cell + 1][2 * other + 1] -= oil;
  };
  for_points(grid.counts(), [&](const Triple& at) {
    const int cell = grid.node(at);
    add(cell, cell, cell == side * side - 1 ? 5 : 0, 0.625, 0.375);
    for (int axis = 0; axis < 2; ++axis) {
      if (at[axis] == 0) continue;
      const int upwind = cell - (axis == 0 ? 1 : side);
      const double transmissibility = 1 + (7 * cell + 4 * axis) % 9;
      add(cell, cell, transmissibility, 0, 0);
      add(upwind, upwind, transmissibility, 0, 0);
      add(upwind, cell, -transmissibility, 0, 0);
      add(cell, upwind, -transmissibility, -0.25, -0.125);
    }
  });
  flow.load.resize(flow.A.size());
  flow.load[0] = 1;
  return without_zeros(flow);
}

Body without_zeros(Body body) {
  for (auto& row : body.A)
    std::erase_if(row, [](const auto& entry) { return std::abs(entry.second) < 1e-14; });
  return body;
}

Body side_by_side(Body first, const Body& second) {
  const int offset = static_cast<int>(first.A.size());
  for (const auto& row : second.A) {
    first.A.emplace_back();
    for (const auto& [j, value] : row) first.A.back()[offset + j] = value;
  }
  for (const double x : second.coordinates) first.coordinates.push_back(x + 100);
  first.load.insert(first.load.end(), second.load.begin(), second.load.end());
  return first;
}

}  // namespace cairn::tests
