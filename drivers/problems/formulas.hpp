// The stencils that vary from point to point. Each function gives the values at point p of a grid of
// n points, in the order of the stencil's steps.
#pragma once

#include <cmath>

#include "drivers/problems/stencil.hpp"

namespace cairn::formulas {

using Values = Stencil::Values;

constexpr double pi = 3.14159265358979323846;

// Seven points. Row p is extra x_p + the sum over its faces of weight(axis, side) (x_p - x_neighbour),
// where side is -1 or 1 and x is 0 outside the grid.
template <class Weight>
CAIRN_HD void finite_volumes(const Weight& weight, double extra, Values& values) {
  values[3] = 0;
  for (int axis = 0; axis < 3; ++axis) {
    values[2 - axis] = -weight(axis, -1);
    values[4 + axis] = -weight(axis, 1);
    values[3] -= values[2 - axis] + values[4 + axis];
  }
  values[3] += extra;
}

// -div(a grad u) on the unit cube, with a = 1000 in [0.1, 0.9]^3, 0.01 in the corners and else 1.
CAIRN_HD void jumps(const Triple& n, const Triple& p, Values& values) {
  const std::array<double, 3> h{1 / (n[0] + 1.0), 1 / (n[1] + 1.0), 1 / (n[2] + 1.0)};
  const auto inner = [](double x) { return x >= 0.1 && x <= 0.9 ? 1 : 0; };
  std::array<int, 3> at{};
  for (int axis = 0; axis < 3; ++axis) at[axis] = inner((p[axis] + 1.0) * h[axis]);
  const auto weight = [&](int axis, int side) {
    // Both rows of a face place it from the point below it, so that they round alike.
    const Global lower = side < 0 ? p[axis] - 1 : p[axis];
    const int inner_axes = at[0] + at[1] + at[2] - at[axis] + inner((lower + 1.0) * h[axis] + 0.5 * h[axis]);
    const double a = inner_axes == 0 ? 0.01 : 1;
    return (inner_axes == 3 ? 1000 : a) / h[axis] / h[axis];
  };
  finite_volumes(weight, 0, values);
}

// Each cell holds one scattered point. Cells are linked across faces, and across edges and corners
// where their points are close. A layer of cells outside the grid adds to the diagonal only.
CAIRN_HD void cloud(const Triple& n, const Triple& p, Values& values) {
  const auto position = [&](int k) {
    const Triple c{p[0] + k % 3 - 1, p[1] + k / 3 % 3 - 1, p[2] + k / 9 - 1};
    const Global m = 3 * (c[0] + 1 + (n[0] + 2) * (c[1] + 1 + (n[1] + 2) * (c[2] + 1)));
    return std::array<double, 3>{c[0] + hashed_unit(m), c[1] + hashed_unit(m + 1), c[2] + hashed_unit(m + 2)};
  };
  constexpr int centre = 13;
  const auto own = position(centre);
  double diagonal = 0;
  for (int k = 0; k < 27; ++k) {
    if (k == centre) continue;
    const auto other = position(k);
    double d2 = 0;
    for (int axis = 0; axis < 3; ++axis) d2 += (other[axis] - own[axis]) * (other[axis] - own[axis]);
    const int apart = k < centre ? centre - k : k - centre;
    const bool face = apart == 1 || apart == 3 || apart == 9;
    const int linked = static_cast<int>(d2 < 2) | static_cast<int>(face);  // Too random for a branch.
    values[k] = -linked / (d2 + 0.05);
    diagonal -= values[k];
  }
  values[centre] = diagonal;
}

// Two-point fluxes between cells of conductivity k(cell), times `scale` along each axis, and none through
// the walls. The diagonal gains `drain` times the cell's conductivity, and `storage`.
template <class Conductivity>
CAIRN_HD void harmonic_faces(const Triple& n, const Triple& p, const Conductivity& k,
                             const std::array<double, 3>& scale, double drain, double storage,
                             Values& values) {
  const double own = k(p);
  const auto weight = [&](int axis, int side) {
    Triple q = p;
    q[axis] += side;
    if (q[axis] < 0 || q[axis] >= n[axis]) return 0.0;
    const double other = k(q);
    return 2 * scale[axis] * (own * other) / (own + other);
  };
  finite_volumes(weight, drain * own + storage, values);
}

// Layered rock on cells of 20 x 10 x 2, vertically a tenth as permeable, with five wells. In each layer the
// permeability's logarithm spans six decades, and is bilinear between random values 8 x 16 cells apart.
CAIRN_HD void reservoir(const Triple& n, const Triple& p, Values& values) {
  const auto permeability = [](const Triple& cell) {
    const double x = static_cast<double>(cell[0] % 8) / 8;
    const double y = static_cast<double>(cell[1] % 16) / 16;
    const Global corner = (cell[2] * 4096 + cell[1] / 16) * 4096 + cell[0] / 8;
    const double noise = (1 - x) * ((1 - y) * hashed_unit(corner) + y * hashed_unit(corner + 4096)) +
                         x * ((1 - y) * hashed_unit(corner + 1) + y * hashed_unit(corner + 4097));
    return std::pow(10.0, 6 * (noise - 0.5));
  };
  const auto at_wall = [&](int axis) { return p[axis] == 0 || p[axis] == n[axis] - 1; };
  const bool well = (at_wall(0) && at_wall(1)) || (p[0] == n[0] / 2 && p[1] == n[1] / 2);
  harmonic_faces(n, p, permeability, {1, 4, 10}, well ? 4 : 0, 1e-3, values);
}

// The pressure of a two-phase flow in a tank that is open at the top. Each of 8^3 compartments holds one
// bubble, of random centre and radius, that is a thousand times as light as the liquid.
CAIRN_HD void bubbles(const Triple& n, const Triple& p, Values& values) {
  const auto inverse_density = [&](const Triple& cell) {
    std::array<double, 3> within{};
    Global compartment = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const double x = 8 * (cell[axis] + 0.5) / n[axis];
      within[axis] = x - std::floor(x);
      compartment = 8 * compartment + static_cast<Global>(x);
    }
    double d2 = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double d = within[axis] - 0.35 - 0.3 * hashed_unit(4 * compartment + axis);
      d2 += d * d;
    }
    const double radius = 0.15 + 0.18 * hashed_unit(4 * compartment + 3);
    return d2 < radius * radius ? 1000.0 : 1.0;
  };
  harmonic_faces(n, p, inverse_density, {1, 1, 1}, p[2] == n[2] - 1 ? 2 : 0, 0, values);
}

// Upwind transport with diffusion 1e-5 in the unit cube, by the closed vortex (2 sin X cos Y cos Z,
// -cos X sin Y cos Z, -cos X cos Y sin Z), where X = pi x. Rows are scaled by the width of a cell along x.
CAIRN_HD void convection(const Triple& n, const Triple& p, Values& values) {
  std::array<double, 3> cosine{};
  for (int axis = 0; axis < 3; ++axis) cosine[axis] = std::cos(pi * (p[axis] + 0.5) / n[axis]);
  const auto weight = [&](int axis, int side) {
    const double along = std::sin(pi * (p[axis] + 0.5 + 0.5 * side) / n[axis]);
    const double velocity = (axis == 0 ? 2 : -1) * along * cosine[(axis + 1) % 3] * cosine[(axis + 2) % 3];
    return (1e-5 * n[axis] + larger(-side * velocity, 0.0)) * (1.0 * n[axis] / n[0]);
  };
  finite_volumes(weight, 0, values);
}

// The linear elements on both sides of a node on a line, by their widths. Zero stands for no element.
struct Elements {
  double left;
  double right;

  // The integral of the node's hat function times that of the node `step` away, each differentiated or not.
  CAIRN_HD double integral(int step, bool own_slope, bool other_slope) const {
    const auto over = [&](double width, int side) {
      if (width == 0 || step == -side) return 0.0;
      const int own = -side;  // The signs of the two slopes on this element.
      const int other = step == 0 ? -side : side;
      if (own_slope && other_slope) return own * other / width;
      if (own_slope || other_slope) return 0.5 * (own_slope ? own : other);
      return width / (step == 0 ? 3 : 6);
    };
    return over(left, -1) + over(right, 1);
  }
};

// Multilinear elements around a point, in two or three dimensions.
struct Bricks {
  int dimensions;
  std::array<Elements, 3> lines;

  // The integral of d/dx_a of the point's shape function times d/dx_b of that at the k-th of 27 steps.
  CAIRN_HD double operator()(int k, int a, int b) const {
    double product = 1;
    for (int axis = 0; axis < dimensions; ++axis, k /= 3) {
      product *= lines[axis].integral(k % 3 - 1, axis == a, axis == b);
    }
    return product;
  }
  CAIRN_HD double laplacian(int k) const { return (*this)(k, 0, 0) + (*this)(k, 1, 1) + (*this)(k, 2, 2); }
};

// Bilinear elements for diffusion at 30 degrees to the x axis, and a thousandth of it across. The
// values are the same at every point.
CAIRN_HD void rotated(Values& values) {
  constexpr double weak = 1e-3;
  const double c = std::sqrt(0.75);
  const double s = 0.5;
  const Bricks D{2, {Elements{1, 1}, Elements{1, 1}}};
  for (int k = 0; k < 9; ++k) {
    values[9 + k] = (weak + (1 - weak) * c * c) * D(k, 0, 0) + (weak + (1 - weak) * s * s) * D(k, 1, 1) +
                    (1 - weak) * c * s * (D(k, 0, 1) + D(k, 1, 0));
  }
}

// Trilinear elements for the Laplacian, which thin geometrically to a hundredth at the wall z = 0.
CAIRN_HD void stretched(const Triple& n, const Triple& p, Values& values) {
  const auto width = [&](Global element) { return std::pow(100.0, 1.0 * element / n[2] - 1); };
  const Bricks D{3, {Elements{1, 1}, Elements{1, 1}, Elements{width(p[2]), width(p[2] + 1)}}};
  for (int k = 0; k < 27; ++k) values[k] = D.laplacian(k);
}

// How force a at p depends on displacement b, for trilinear unit cubes of Young's modulus 1 and Poisson's
// ratio 0.3. The face before the first point along x is clamped, and the others are free.
CAIRN_HD void elasticity(const Triple& n, const Triple& p, int a, int b, Values& values) {
  constexpr double poisson = 0.3;
  constexpr double lambda = poisson / (1 + poisson) / (1 - 2 * poisson);
  constexpr double mu = 0.5 / (1 + poisson);
  Bricks D{3, {}};
  for (int axis = 0; axis < 3; ++axis) {
    D.lines[axis] = {axis == 0 || p[axis] > 0 ? 1.0 : 0.0, p[axis] + 1 < n[axis] ? 1.0 : 0.0};
  }
  for (int k = 0; k < 27; ++k) {
    values[k] = lambda * D(k, a, b) + mu * D(k, b, a) + (a == b ? mu * D.laplacian(k) : 0);
  }
}

// The values that couple unknown a of p to unknown b of its neighbours: the stencil's own, or `room`.
CAIRN_HD const Values& values_at(const Stencil& stencil, const Triple& n, const Triple& p, int a, int b,
                                 Values& room) {
  switch (stencil.formula) {
    case Formula::constant:
      return stencil.values;
    case Formula::jumps:
      jumps(n, p, room);
      break;
    case Formula::cloud:
      cloud(n, p, room);
      break;
    case Formula::reservoir:
      reservoir(n, p, room);
      break;
    case Formula::bubbles:
      bubbles(n, p, room);
      break;
    case Formula::convection:
      convection(n, p, room);
      break;
    case Formula::stretched:
      stretched(n, p, room);
      break;
    case Formula::elasticity:
      elasticity(n, p, a, b, room);
      break;
  }
  return room;
}

}  // namespace cairn::formulas
