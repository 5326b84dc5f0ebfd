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
  bool near_m_matrix = false;  // Or near the negative of one, with a dominant diagonal: little departure.
  bool irregular = false;      // This rank's row lengths differ much.
  double scale = 1;            // The power of two that centres the rows' sizes on 1.
  double spread = 1;           // The largest row over the smallest diagonal entry.

  // With d the diagonal entry of a row, and the signs as if d were positive:
  double departure = 0;      // The mean share of a row in positive couplings and in lack of dominance.
  double line_share = 0;     // The mean of the two largest couplings' magnitudes over d.
  double least_row_sum = 0;  // The least row sum over d.
  // Of the graph: how many further neighbours a point's neighbour has, on average, and the share of sampled
  // pairs of a point's neighbours that are coupled or have another neighbour in common.
  double branching = 0;
  double short_cycle_share = 1;

  // Filled in by survey_nodes.
  int block_size = 1;          // Unknowns per node: as given, or from the coordinates or the matrix.
  bool whole_nodes = true;     // No node is split between ranks.
  int dimensions = 0;          // Of the coordinates; 0 without any.
  bool rotations_fit = false;  // A maps the rotations that the coordinates give to nearly zero.
  int near_null_vectors = 0;   // That the caller gave.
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
