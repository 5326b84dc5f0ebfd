// The inverse of the coarsest matrix, on the host.
#pragma once

#include <vector>

namespace cairn {

// A mode's size is its pivot over the largest pivot, once the matrix has been given a unit diagonal.
// Modes under this size are reported.
inline constexpr double weak_mode = 1e-6;
// Modes under this size are left out, unless the caller knows better: an fp32 cycle cannot resolve them.
inline constexpr double unresolved_mode = 1e-9;

struct DenseInverse {
  std::vector<double> values;
  std::vector<double> weak_modes;  // Their sizes, whether they were left out or not.
};

// Both matrices are n by n, row by row. Modes up to the size `negligible` are taken to be null. The result is
// then a generalised inverse, symmetric if the matrix is.
DenseInverse dense_inverse(std::vector<double> matrix, int n, double negligible);

}  // namespace cairn
