// Matrices on which the defaults have something to decide.
#pragma once

#include <array>

#include "tests/solver/dense.hpp"

namespace cairn::tests {

// -u'' + w . grad u on an n x n grid, at these cell Peclet numbers.
Rows central_convection(int n, double peclet_x, double peclet_y);
Rows upwind_convection(int n, double peclet_x, double peclet_y);

// The Laplacian on trilinear elements with these widths along each axis, fixed on the boundary.
Rows trilinear(const std::array<Vector, 3>& widths);
// `cells` widths that go from `first` to `last` geometrically.
Vector graded(int cells, double first, double last);

// The Laplacian of a graph with random edges, plus a small multiple of the identity.
Rows random_graph(int points, int mean_degree, unsigned seed);

}  // namespace cairn::tests
