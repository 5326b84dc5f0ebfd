// The lower and upper triangles of A's subdomains, stored so that a team can solve with them a band of rows
// at a time.
//
//   | T           |    A row's entries in the other bands of its subdomain are sparse. The triangle T within
//   | . .  T      |    its own band is stored as a dense inverse. So a solve takes one step per band, and
//   | .    . .  T |    gives the result of solving the rows one by one.
#pragma once

#include "linalg/sparse/subdomains.hpp"

namespace cairn {

// A row's place in its subdomain.
using InnerColumn = std::uint16_t;
inline constexpr Index most_triangle_rows = 1 << 12;

// Rows are listed by position, and divided by d_i. That is a_ii, unless row i is coupled so heavily to other
// subdomains that a sweep could diverge.
struct Triangles {
  Subdomains subdomains;
  int band = 0;            // Its rows: 16 or 32.
  Buffer<double> inverse;  // 1 / d_i
  // The entries outside a row's band, as CSR: all rows of the lower triangles, and then all of the upper
  // ones.
  Buffer<Offset> ptr;
  Buffer<InnerColumn> col;
  Buffer<double> val;
  // A square for each band, by columns. Below its diagonal is the inverse of the lower T, and above it that
  // of the upper T. Both have ones on the diagonal.
  Buffer<double> squares;
};

// The square of the first band of a subdomain whose first position is `first`.
CAIRN_HD Offset first_square(Offset subdomain, Index first, int band) { return first / band + subdomain; }

// A must have rows.
Triangles split_into_triangles(const Exec& exec, const Csr& A, Index subdomain_rows);

}  // namespace cairn
