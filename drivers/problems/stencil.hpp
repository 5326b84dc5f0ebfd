// Matrices that couple each point of a grid to some of its 26 neighbours.
#pragma once

#include <array>

#include "drivers/common/linear_system.hpp"
#include "drivers/problems/grid.hpp"

namespace cairn {

// Where a stencil's values come from. formulas.hpp has all but the first.
enum class Formula { constant, jumps, cloud, reservoir, bubbles, convection, stretched, elasticity };

// Couplings to points outside the grid are left out, and the diagonal stays as it is.
struct Stencil {
  using Step = std::array<int, 3>;  // Each part is -1, 0 or 1.
  using Values = std::array<double, 27>;

  int size = 0;
  std::array<Step, 27> steps{};  // Ordered by z, then y, then x.
  Formula formula = Formula::constant;
  Values values{};          // Of the constant formula, one for each step.
  int unknowns = 1;         // Per point, and numbered together.
  bool drop_zeros = false;  // Otherwise a zero is stored.
  bool shuffled = false;    // Whether the points are numbered in the order of their hashes.
};

// Constant stencils. The arguments are matrix entries, signs included.
Stencil seven_point(double centre, const std::array<double, 3>& along_axis);
Stencil twenty_seven_point(double centre, double face, double edge, double corner);

// In closed form, and before zeros are dropped. For a shuffled grid the entries are a close estimate.
ShareSize share_size(const Grid& grid, int rank, const Stencil& stencil);

// A number in [0, 1) with 24 bits that depends on i alone.
CAIRN_HD double hashed_unit(Global i) {
  std::uint64_t h = (static_cast<std::uint64_t>(i) + 1) * 0x9E3779B97F4A7C15U;
  h ^= h >> 32;
  h *= 0xD6E8FEB86659FD93U;
  h ^= h >> 32;
  return static_cast<std::int32_t>(h & 0xFFFFFF) * 0x1p-24;
}

}  // namespace cairn
