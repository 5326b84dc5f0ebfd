// Diagonal scalings that give a matrix the form that AMG expects. Every call is collective.
#pragma once

#include "amg/solver/imbalance.hpp"
#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// The diagonals of R and C in R A C. C has values for A's ghosts.
struct Scaling {
  Buffer<double> rows;
  Buffer<double> columns;
  bool scales_rows = false;
  bool scales_columns = false;
};

// R negates the rows whose diagonal entry does not have this sign. Rows of both signs would cancel in R A P.
Scaling one_sign(const DistMatrix& A, double sign);

// Interpolation takes the constant to be nearly a null vector of A, and restriction takes it to be one of A's
// transpose. Where rows or columns have been scaled, some other positive vector is, and it shows in sums that
// are negative. This finds that vector by relaxation, as adaptive AMG does (Brezina and others, 2006), and
// scales it back to the constant. A matrix whose sums are right is left alone, however its diagonal varies.
Scaling balancing(const DistMatrix& A, const Imbalance& of_rows, bool symmetric);

DistMatrix scaled(const DistMatrix& A, const Scaling& scaling);

}  // namespace cairn
