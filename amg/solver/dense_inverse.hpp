// The inverse of the coarsest matrix, on the host.
#pragma once

#include <vector>

namespace cairn {

// Both are n by n, row by row. For a singular matrix it is a generalised inverse, symmetric if the
// matrix is.
std::vector<double> dense_inverse(std::vector<double> matrix, int n);

}  // namespace cairn
