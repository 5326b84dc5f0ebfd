// The properties of a matrix from which the defaults are chosen.
#pragma once

#include <cmath>

#include "amg/solver/imbalance.hpp"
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

  // Means over the rows. The signs are as if the diagonal entry d were positive.
  double departure = 0;   // The share of a row in positive couplings and in lack of dominance.
  double line_share = 0;  // 1 for a row of thin elements, which has two large couplings and positive ones.
  // d over the row's sum, up to a limit. It is about half the condition number that Jacobi's method sees.
  double stiffness = HUGE_VAL;
  Imbalance row_imbalance;
  // Of the graph: how many further neighbours a point's neighbour has, on average, and the share of sampled
  // pairs of a point's neighbours that are coupled or have another neighbour in common.
  double branching = 0;
  double short_cycle_share = 1;
  Offset longest_row = 0;

  // Filled in by survey_nodes.
  int block_size = 1;          // Unknowns per node: as given, or from the coordinates or the matrix.
  bool whole_nodes = true;     // No node is split between ranks.
  int dimensions = 0;          // Of the coordinates; 0 without any.
  bool rotations_fit = false;  // A maps the rotations that the coordinates give to nearly zero.
  int near_null_vectors = 0;   // That the caller gave.
};

// Collective. Writes A's row_norms. Throws Error for a zero diagonal entry or a value that is not finite.
Properties survey(const DistMatrix& A, Span<double> norms);

}  // namespace cairn
