// Stiffness matrices of small elastic bodies, whole on every rank.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

namespace cairn::tests {

struct Body {
  int size = 3;  // Unknowns per node.
  std::vector<std::map<int, double>> A;
  std::vector<double> coordinates;
  std::vector<double> load;  // Balanced if nothing holds the body.

  int dimensions() const { return static_cast<int>(coordinates.size()) / nodes(); }
  int nodes() const { return static_cast<int>(A.size()) / size; }
};

// How the nodes at x = 0 are held.
enum class Support { removed, identity, penalty, rollers, none };

// Multilinear elements on a grid. With no cells along z it is plane strain.
struct Solid {
  std::array<int, 3> cells{};
  std::array<double, 3> cell_size{1, 1, 1};
  double poisson = 0.3;
  Support support = Support::removed;
  std::function<double(const std::array<int, 3>& cell)> modulus = [](const std::array<int, 3>&) {
    return 1.0;
  };
};

Body make_body(const Solid& solid);
// Bars along the edges and face diagonals of a grid. No zeros are stored.
Body make_truss(const std::array<int, 3>& cells);

// Beams along the edges of a grid, clamped at x = 0. A node has its displacements and then its angles, so
// there are more unknowns than coordinates.
Body make_frame(const std::array<int, 3>& cells);

// Not a body, but the Jacobian of two-phase flow through a square of cells: the balances of water and oil, in
// the pressure in pascals and the saturation. The flow is upwinded, from one corner to the other.
Body make_reservoir(int side);

Body without_zeros(Body body);
// Two bodies that do not touch.
Body side_by_side(Body first, const Body& second);

}  // namespace cairn::tests
