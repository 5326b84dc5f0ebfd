// Dense matrices, whole on every rank, for naive references.
#pragma once

#include "linalg/dist/prolongator.hpp"
#include "tests/support/backends.hpp"

namespace cairn::tests {

using Vector = std::vector<double>;
using Dense = std::vector<Vector>;

Dense dense(const Rows& A);
// Both are collective.
Dense dense(const DistMatrix& A);
Dense dense(const Prolongator& P);

Dense product(const Dense& A, const Dense& B);
Vector product(const Dense& A, const Vector& x);
Dense transposed(const Dense& A);
// The largest difference over the largest entry; infinite if the shapes differ or one is NaN.
double distance(const Dense& A, const Dense& B);

// Symmetric and weakly dominant, with weights over `decades` powers of ten that are all different.
// Every `boundary`th row has an excess on its diagonal; with 0 the matrix is singular.
Rows random_graph_laplacian(int rows, unsigned seed, double decades = 1, int boundary = 17);
Vector random_vector(std::size_t size, unsigned seed);

}  // namespace cairn::tests
