// Undoes a scaling of the rows of a symmetric matrix exactly, whatever its coefficients.
#pragma once

#include <optional>

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// Collective. Positive w, with values for the ghosts, such that w_i a_ij = w_j a_ji if there are any such.
// They spread from one row by breadth-first search, and are not checked on the couplings that it does not
// follow. Empty if the search takes too long, or if they vary far more than the diagonal: the symmetriser of
// convection grows exponentially, and does harm. `diagonal` is A's.
std::optional<Buffer<double>> symmetrising_factors(const DistMatrix& A, Span<const double> diagonal);

}  // namespace cairn
