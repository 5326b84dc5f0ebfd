// Factorisations of the blocks that one lane holds.
#pragma once

#include <cmath>

#include "linalg/sparse/block_sizes.hpp"

namespace cairn {

// Replaces D by its inverse, by Gauss-Jordan elimination. D must have no zero on its diagonal. A pivot is
// kept above `least_pivot` times its diagonal entry, so a singular block gets the inverse of a slightly
// stiffer one.
template <int N>
CAIRN_HD void invert(SmallMatrix<N, N>& D, double least_pivot) {
  double floor[BlockSize<N>::most];
  CAIRN_UNROLL
  for (int p = 0; p < D.height; ++p) floor[p] = least_pivot * D[p][p];
  CAIRN_UNROLL
  for (int p = 0; p < D.height; ++p) {
    const double inverse = 1 / (fabs(D[p][p]) > fabs(floor[p]) ? D[p][p] : floor[p]);
    D.each([&](int r, int c) { D[r][c] -= r != p && c != p ? D[r][p] * inverse * D[p][c] : 0; });
    CAIRN_UNROLL
    for (int n = 0; n < D.height; ++n) {
      D[p][n] *= inverse;
      D[n][p] *= -inverse;
    }
    D[p][p] = inverse;
  }
}

// The QR factorisation of some B from its Gram matrix G = B' B, which it destroys. R and W start as zero, and
// end so that Q = B W and B = Q R. It takes the most independent column next. One that lies in the span of
// the others gives a zero column of Q. Returns the number of the other columns.
template <int N>
CAIRN_HD int orthonormalise(SmallMatrix<N, N>& G, SmallMatrix<N, N>& R, SmallMatrix<N, N>& W) {
  // G is exact to about 1e-15, so a smaller share of a squared norm may be nothing but rounding.
  constexpr double least_share = 1e-13;
  const int size = G.height;
  double original[BlockSize<N>::most];
  for (const int c : below(size)) original[c] = G[c][c];
  for (const int rank : below(size)) {
    int p = -1;
    double best = least_share;
    for (const int c : below(size)) {
      if (R[c][c] != 0 || !(G[c][c] > best * original[c])) continue;
      best = G[c][c] / original[c];
      p = c;
    }
    if (p < 0) return rank;
    const double inverse = 1 / sqrt(G[p][p]);
    for (const int r : below(size)) {
      double entry = r == p ? 1 : 0;
      for (const int t : below(size)) entry -= W[r][t] * R[t][p];
      W[r][p] = entry * inverse;
    }
    for (const int c : below(size)) R[p][c] = R[c][c] != 0 ? 0 : G[p][c] * inverse;
    G.each([&](int r, int c) { G[r][c] -= R[p][r] * R[p][c]; });
  }
  return size;
}

}  // namespace cairn
