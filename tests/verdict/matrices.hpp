// Small hard systems, whole on every rank.
#pragma once

#include "tests/support/backends.hpp"

namespace cairn::tests {

using Vector = std::vector<double>;

// Adds a conductance between two points.
void join(Rows& A, int i, int j, double weight);
// B's rows and columns come after A's.
Rows beside(Rows A, const Rows& B);
// Entry (i, j) times rows[i] columns[j]. An empty vector stands for ones.
Rows scaled(Rows A, const Vector& rows, const Vector& columns = {});
Vector times(const Rows& A, const Vector& x);

// Uniform in [least, most].
Vector random_values(std::size_t size, unsigned seed, double least = -1, double most = 1);
Vector random_scales(std::size_t size, unsigned seed, double decades);
Vector with_mean(Vector values, double mean);

Rows chain(const Vector& weights);
// Finite volumes on a square, with a conductivity for each cell, and no flow through the sides.
Rows insulated_square(int side, const Vector& conductivities);
Rows insulated_cube(int side);
// Five points, with the value fixed beyond all four sides.
Rows plane_laplacian(int side);
// The Laplacian of a graph in which each new node joins three others, chosen in proportion to their degrees.
Rows power_law_graph(int nodes, unsigned seed);
// Bilinear squares in plane strain, with lambda = ratio mu and no supports. Node i (ny + 1) + j holds x, then
// y.
Rows plane_strain(int nx, int ny, double ratio);
Rows without_first(const Rows& A, int count);

}  // namespace cairn::tests
