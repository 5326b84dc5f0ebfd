// The properties of a matrix from which the defaults are chosen.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

struct Properties {
  Global rows = 0;
  Offset entries = 0;
  bool symmetric = false;  // To rounding.
  bool one_sign = false;   // Every diagonal entry has the sign `sign`.
  double sign = 1;
  bool near_m_matrix = false;  // Or near the negative of one, with a dominant diagonal.
  bool irregular = false;      // This rank's row lengths deviate by over a tenth of their mean.
  double scale = 1;            // The power of two that centres the rows' sizes on 1.
  double spread = 1;           // The largest row over the smallest diagonal entry.
};

// Collective. Writes A's row_norms. Throws Error for a zero diagonal entry or a value that is not finite.
Properties survey(const DistMatrix& A, Span<double> norms);

// A with some rows negated, so that every diagonal entry has one sign, and each row's factor. Rows of
// both signs would cancel in R A P.
struct SignedAlike {
  DistMatrix A;
  Buffer<double> factors;
};
SignedAlike with_one_sign(const DistMatrix& A, double sign);

}  // namespace cairn
