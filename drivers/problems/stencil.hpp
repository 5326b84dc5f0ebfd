// Matrices that couple each point of a grid to some of its 26 neighbours.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "drivers/common/linear_system.hpp"
#include "drivers/problems/grid.hpp"

namespace cairn {

// Couplings to points outside the grid are left out, and the diagonal stays as it is.
struct Stencil {
  using Values = std::array<double, 27>;

  std::vector<Triple> steps;  // Each part is -1, 0 or 1. Ordered by z, then y, then x.
  Values values{};            // One for each step.
  // If set, gives the values at each point in place of `values`. Several threads call it at once.
  std::function<void(const Triple& point, Values& values)> values_at;
  bool drop_zeros = false;  // Otherwise a zero is stored.
};

// Constant stencils. The arguments are matrix entries, signs included.
Stencil seven_point(double centre, const std::array<double, 3>& along_axis);
Stencil twenty_seven_point(double centre, double face, double edge, double corner);

// In closed form, and before zeros are dropped.
ShareSize share_size(const Grid& grid, int rank, const Stencil& stencil);

// One rank's rows, each with its columns ascending. Not collective.
LocalRows assemble(const Grid& grid, int rank, const Stencil& stencil);

}  // namespace cairn
