#include "drivers/problems/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

// An axis with one point is no dimension of the problem, unless the grid is that one point.
Stencil laplace(const Triple& points, const std::array<double, 3>& c) {
  double centre = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (points[axis] > 1 || points == Triple{1, 1, 1}) centre += 2 * c[axis];
  }
  return seven_point(centre, {-c[0], -c[1], -c[2]});
}

Stencil full_laplace(const Triple& points) {
  constexpr std::array centre_by_flat_axes{26.0, 8.0, 2.0, 2.0};
  return twenty_seven_point(centre_by_flat_axes[std::ranges::count(points, 1)], -1, -1, -1);
}

// -div(a grad u) on the unit cube, with a = 1000 in [0.1, 0.9]^3, 0.01 in the corners and else 1.
Stencil jumps(const Triple& points) {
  const std::array h{1 / (points[0] + 1.0), 1 / (points[1] + 1.0), 1 / (points[2] + 1.0)};
  Stencil stencil = seven_point(0, {});
  stencil.values_at = [h](const Triple& point, Stencil::Values& values) {
    constexpr std::array a_by_inner_coordinates{0.01, 1.0, 1.0, 1000.0};
    const auto inner = [](double x) { return x >= 0.1 && x <= 0.9 ? 1 : 0; };
    std::array<int, 3> at{};
    for (int axis = 0; axis < 3; ++axis) at[axis] = inner((point[axis] + 1.0) * h[axis]);
    values[3] = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // Both rows of a face place it from the point below it, so that they round alike.
      const auto above = [&](Global below) {
        const int face = inner((below + 1.0) * h[axis] + 0.5 * h[axis]);
        return a_by_inner_coordinates[at[0] + at[1] + at[2] - at[axis] + face] / h[axis] / h[axis];
      };
      values[2 - axis] = -above(point[axis] - 1);
      values[4 + axis] = -above(point[axis]);
      values[3] -= values[2 - axis] + values[4 + axis];
    }
  };
  return stencil;
}

// Each cell holds one scattered point. Cells are linked across faces, and across edges and corners
// where their points are close. A layer of cells outside the grid adds to the diagonal only.
Stencil cloud(const Triple& points) {
  Stencil stencil = twenty_seven_point(0, 0, 0, 0);
  stencil.drop_zeros = true;
  stencil.values_at = [points, steps = stencil.steps](const Triple& cell, Stencil::Values& values) {
    const auto position = [&](const Triple& step) {
      const Triple c{cell[0] + step[0], cell[1] + step[1], cell[2] + step[2]};
      const Global m = 3 * (c[0] + 1 + (points[0] + 2) * (c[1] + 1 + (points[1] + 2) * (c[2] + 1)));
      return std::array{c[0] + hashed_unit(m), c[1] + hashed_unit(m + 1), c[2] + hashed_unit(m + 2)};
    };
    constexpr int centre = 13;
    const auto own = position({});
    double diagonal = 0;
    for (int k = 0; k < 27; ++k) {
      if (k == centre) continue;
      const auto other = position(steps[k]);
      double d2 = 0;
      for (int axis = 0; axis < 3; ++axis) d2 += (other[axis] - own[axis]) * (other[axis] - own[axis]);
      const bool face = std::abs(steps[k][0]) + std::abs(steps[k][1]) + std::abs(steps[k][2]) == 1;
      const int linked = static_cast<int>(d2 < 2) | static_cast<int>(face);  // Too random for a branch.
      values[k] = -linked / (d2 + 0.05);
      diagonal -= values[k];
    }
    values[centre] = diagonal;
  };
  return stencil;
}

LinearSystem build(const Comm& comm, const Grid& grid, const Stencil& stencil, RightHandSide rhs) {
  LinearSystem system;
  comm.collectively([&] {
    system.A = assemble(grid, comm.rank(), stencil);
    system.b = right_hand_side(system.A, rhs);
  });
  return system;
}

}  // namespace

std::vector<std::string> problem_names() { return {"laplace", "27pt", "jumps", "cloud"}; }

Problem problem_named(std::string_view name) {
  const std::vector<std::string> names = problem_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw Error(Fault::bad_input,
                fmt::format("unknown problem '{}': choose {}", name, fmt::join(names, ", ")));
  }
  return static_cast<Problem>(found - names.begin());
}

double hashed_unit(Global i) {
  std::uint64_t h = (static_cast<std::uint64_t>(i) + 1) * 0x9E3779B97F4A7C15U;
  h ^= h >> 32;
  h *= 0xD6E8FEB86659FD93U;
  h ^= h >> 32;
  return static_cast<std::int32_t>(h & 0xFFFFFF) * 0x1p-24;
}

Stencil stencil_of(const ProblemSpec& spec, const Grid& grid) {
  switch (spec.problem) {
    case Problem::twenty_seven_point:
      return full_laplace(grid.points());
    case Problem::jumps:
      return jumps(grid.points());
    case Problem::cloud:
      return cloud(grid.points());
    case Problem::laplace:
      break;
  }
  return laplace(grid.points(), spec.coefficients);
}

ShareSize share_size(const ProblemSpec& spec, int rank, int ranks) {
  const Grid grid = spec.grid.on(ranks);
  ShareSize size = share_size(grid, rank, stencil_of(spec, grid));
  if (spec.problem == Problem::cloud) {
    constexpr double close_fraction = 0.292;  // Of the pairs of cells that share an edge or a corner.
    const double always = share_size(grid, rank, seven_point(0, {})).entries;
    size.entries = std::ceil(always + close_fraction * (size.entries - always));
  }
  return size;
}

Array<double> right_hand_side(const LocalRows& A, RightHandSide kind) {
  const Offset rows = A.rows();
  Array<double> b(rows);
#pragma omp parallel for schedule(static)
  for (Offset i = 0; i < rows; ++i) b[i] = kind == RightHandSide::ones ? 1 : hashed_unit(A.first_row + i);
  return b;
}

LinearSystem generate(const Comm& comm, const ProblemSpec& spec, const RoomCheck& check) {
  const Grid grid = spec.grid.on(comm.size());
  if (check) check(share_size(spec, comm.rank(), comm.size()));
  return build(comm, grid, stencil_of(spec, grid), spec.rhs);
}

LinearSystem generate(const Comm& comm, const Grid& grid, const Stencil& stencil, const RoomCheck& check) {
  if (check) check(share_size(grid, comm.rank(), stencil));
  return build(comm, grid, stencil, RightHandSide::ones);
}

}  // namespace cairn
