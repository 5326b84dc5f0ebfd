#include "drivers/problems/stencil.hpp"

#include <algorithm>
#include <cstdlib>

namespace cairn {
namespace {

// `by_distance` holds the values of the steps that move along 0, 1, ... axes.
Stencil isotropic(const std::vector<double>& by_distance) {
  Stencil stencil;
  for (int k = 0; k < 27; ++k) {
    const Stencil::Step step{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
    const int distance = std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
    if (distance >= std::ssize(by_distance)) continue;
    stencil.values[stencil.size] = by_distance[distance];
    stencil.steps[stencil.size++] = step;
  }
  return stencil;
}

}  // namespace

Stencil seven_point(double centre, const std::array<double, 3>& along_axis) {
  Stencil stencil = isotropic({centre, 0});
  for (int axis = 0; axis < 3; ++axis) stencil.values[2 - axis] = stencil.values[4 + axis] = along_axis[axis];
  return stencil;
}

Stencil twenty_seven_point(double centre, double face, double edge, double corner) {
  return isotropic({centre, face, edge, corner});
}

ShareSize share_size(const Grid& grid, int rank, const Stencil& stencil) {
  const Box box = grid.box(rank);
  double couplings = 0;  // The pairs of a point of the box and a step that stays in the grid.
  for (int k = 0; k < stencil.size; ++k) {
    Box reached;
    for (int axis = 0; axis < 3; ++axis) {
      const Global first = box.first[axis] + stencil.steps[k][axis];
      const Global end = std::min(first + box.extent[axis], grid.points()[axis]);
      reached.extent[axis] = std::max<Global>(0, end - std::max<Global>(0, first));
    }
    couplings += reached.volume();
  }
  return {box.volume() * stencil.unknowns, couplings * stencil.unknowns * stencil.unknowns};
}

}  // namespace cairn
