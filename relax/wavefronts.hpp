// The triangles of A's subdomains, in an order in which many of a subdomain's rows can be solved at once,
// with the result of solving them one by one.
#pragma once

#include "linalg/sparse/subdomains.hpp"

namespace cairn {

// A row's place in its subdomain.
using InnerColumn = std::uint16_t;
inline constexpr Index most_wavefront_rows = 1 << 16;

// Rows are listed by subdomain, and then by front. Of two coupled rows of a subdomain, the earlier is in an
// earlier front, so the order also holds when it is read backward.
//
// The diagonal d_i is a_ii, unless row i is coupled so heavily to other subdomains that a sweep could
// diverge.
struct Wavefronts {
  Buffer<Index> subdomain_starts;
  Buffer<Index> depths;        // Each subdomain's number of fronts.
  Buffer<Index> front_starts;  // Front f of the subdomain that starts at s starts at front_starts[s + f].
  Buffer<Index> rows;
  Buffer<double> inverse;  // 1 / d_i
  // CSR of a_ij / d_i: all rows of the lower triangles, and then all rows of the upper ones.
  Buffer<Offset> ptr;
  Buffer<InnerColumn> col;
  Buffer<double> val;
  Index largest_subdomain = 0;
  Offset fronts = 0;
};

Wavefronts find_wavefronts(const Exec& exec, const Csr& A, Subdomains subdomains);

}  // namespace cairn
