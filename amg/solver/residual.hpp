// The true residual, with a bound on its own rounding errors.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// Norms of the residual and of b, as they are and with each row divided by its size.
struct Residual {
  double norm = 0;
  double b_norm = 0;
  double balanced_norm = 0;
  double balanced_b_norm = 0;
  double rounding = 0;  // Of eps (|A| |x| + |b|): about the residual that rounding x to fp64 leaves.
  double error = 0;     // In exact arithmetic, `norm` would be within this of what it is.
  double own_norm = 0;  // Of the residual that the method was given, in the method's inner product.

  double relative() const { return norm / b_norm; }
};

// A compensated sum is as accurate as one in twice the precision.
enum class Summation { plain, compensated };

struct ResidualOptions {
  double unit = 1;   // A power of two that divides the residual and its norms.
  double scale = 1;  // A's, from its properties.
  Summation summation = Summation::plain;
  bool drop_noise = false;         // Writes zero for the rows that are met to rounding.
  Offset longest_row = INT32_MAX;  // No row of A has more entries.
};

// Collective. r = (b - A x) / unit, in float or double. x has room for A's ghosts.
template <class T>
Residual true_residual(const DistMatrix& A, Span<const double> b, Span<double> x,
                       const ResidualOptions& options, Span<T> r);

// Collective. The norm of values / unit.
double norm_in_units(const DistMatrix& A, Span<const double> values, double unit);

}  // namespace cairn
