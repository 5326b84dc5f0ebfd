// D^-1 A, where D holds the diagonal blocks of A's nodes.
#pragma once

#include "linalg/dist/dist_operator.hpp"
#include "linalg/dist/node_matrix.hpp"

namespace cairn {

// The inverse of each owned node's diagonal block, by rows.
Buffer<double> inverse_diagonal(const Exec& exec, const BlockView<double>& A);

// The same for A times `scale`, in the precision of the vectors.
template <class T>
Buffer<T> scaled_inverse(const Exec& exec, Span<const double> inverse, double scale);

// Collective. An estimate from below of the largest eigenvalue of D^-1 A, by the Lanczos method if A is
// symmetric, and else by the power method. `inverse` is that of `A` as it is packed.
template <class T>
double largest_eigenvalue(const DistOperator& A, const Partition& partition, Span<const T> inverse, int size,
                          bool symmetric);

}  // namespace cairn
