#include "drivers/problems/problems.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "drivers/problems/formulas.hpp"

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

Stencil varying(Stencil stencil, Formula formula) {
  stencil.formula = formula;
  return stencil;
}

LinearSystem build(const Comm& comm, const Grid& grid, const Stencil& stencil, RightHandSide rhs) {
  LinearSystem system;
  comm.collectively([&] {
    system.A = assemble(grid, comm.rank(), stencil);
    system.b = right_hand_side(system.A.share(), rhs);
  });
  return system;
}

}  // namespace

std::vector<std::string> problem_names() { return {"laplace", "27pt", "jumps", "cloud"}; }

std::vector<std::string> all_problem_names() {
  std::vector<std::string> names = problem_names();
  names.insert(names.end(),
               {"beam", "stretched", "rotated", "plane", "reservoir", "bubbles", "convection", "shuffled"});
  return names;
}

Problem problem_named(std::string_view name) {
  const std::vector<std::string> names = all_problem_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw Error(Fault::bad_input,
                fmt::format("unknown problem '{}': choose {}", name, fmt::join(names, ", ")));
  }
  return static_cast<Problem>(found - names.begin());
}

Triple shape_of(Problem problem, Global side) {
  constexpr Global longest = Global{1} << 60;  // Longer sides, like those below 1, are refused as they are.
  if (is_flat(problem)) return {side, side, 1};
  if (side < 1 || side > longest) return {side, side, side};
  if (problem == Problem::beam) return {4 * side, side + 1, side + 1};
  if (problem == Problem::reservoir) return {side, 2 * side, std::max<Global>(1, side / 2)};
  return {side, side, side};
}

bool is_flat(Problem problem) { return problem == Problem::rotated || problem == Problem::plane; }

Stencil stencil_of(const ProblemSpec& spec, const Grid& grid) {
  const Stencil faces = seven_point(0, {});
  Stencil stencil = twenty_seven_point(0, 0, 0, 0);
  switch (spec.problem) {
    case Problem::laplace:
    case Problem::plane:
      return laplace(grid.points(), spec.coefficients);
    case Problem::twenty_seven_point:
      return full_laplace(grid.points());
    case Problem::jumps:
      return varying(faces, Formula::jumps);
    case Problem::reservoir:
      return varying(faces, Formula::reservoir);
    case Problem::bubbles:
      return varying(faces, Formula::bubbles);
    case Problem::convection:
      return varying(faces, Formula::convection);
    case Problem::stretched:
      return varying(stencil, Formula::stretched);
    case Problem::cloud:
      stencil.drop_zeros = true;
      return varying(stencil, Formula::cloud);
    case Problem::beam:
      if (std::min(grid.points()[1], grid.points()[2]) < 2) {
        throw Error(Fault::bad_input, "a beam has at least 2 nodes along y and along z");
      }
      stencil.unknowns = 3;
      return varying(stencil, Formula::elasticity);
    case Problem::rotated:
      formulas::rotated(stencil.values);
      break;
    case Problem::shuffled:
      stencil = laplace(grid.points(), spec.coefficients);
      stencil.shuffled = true;
      break;
  }
  return stencil;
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

Array<double> right_hand_side(const RowShare& share, RightHandSide kind) {
  Ledger ledger;
  Array<double> b(share.rows);
  fill_right_hand_side(*make_host_exec(ledger), kind, share.first_row, {b.data(), share.rows});
  return b;
}

Hints hints_of(const ProblemSpec& spec, const Grid& grid, int rank) {
  if (spec.problem != Problem::beam) return {};
  const Box box = grid.box(rank);
  const auto nodes = static_cast<Index>(box.volume());
  Hints hints{.coordinates = {3, Array<double>(3 * Offset{nodes})}, .block_size = 3};
  double* next = hints.coordinates.values.data();
  for (Index i = 0; i < nodes; ++i) {
    const Triple node = box.point(i);
    for (const Global x : {node[0] + 1, node[1], node[2]})
      *next++ = static_cast<double>(x);  // Clamped at x = 0.
  }
  return hints;
}

LinearSystem generate(const Comm& comm, const ProblemSpec& spec, const RoomCheck& check) {
  const Grid grid = spec.grid.on(comm.size());
  if (check) check(share_size(spec, comm.rank(), comm.size()));
  LinearSystem system = build(comm, grid, stencil_of(spec, grid), spec.rhs);
  comm.collectively([&] { system.hints = hints_of(spec, grid, comm.rank()); });
  return system;
}

LinearSystem generate(const Comm& comm, const Grid& grid, const Stencil& stencil, const RoomCheck& check) {
  if (check) check(share_size(grid, comm.rank(), stencil));
  return build(comm, grid, stencil, RightHandSide::ones);
}

}  // namespace cairn
