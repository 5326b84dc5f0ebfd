// The smoothed prolongator P = (I - omega D^-1 A) T, where D holds A's diagonal blocks (Vanek, Mandel and
// Brezina, 1996). With T's factors, its block for node i and aggregate J is
//
//   P_iJ = ([i in J] B_i - omega D_i^-1 (the sum over j in J of A_ij B_j)) W_J.
//
// A row keeps only the aggregates that its node is most strongly tied to. The terms of the others go into the
// sum of one that is kept, so P still maps the coarse modes to (I - omega D^-1 A) B exactly.
#pragma once

#include "interp/tentative.hpp"
#include "linalg/dist/rectangular.hpp"

namespace cairn {

inline constexpr int longest_smoothed_row = 8;

struct SmoothingOptions {
  double omega = 0;
  int most_blocks = longest_smoothed_row;  // In a row.
  bool weak_ties = false;                  // Whether weak couplings also tie a node to an aggregate.
};

// `inverse_diagonal` has D_i^-1 for each owned node.
Rectangular<float> smoothed_prolongator(const NodeMatrix& A, Span<const double> inverse_diagonal,
                                        const Strength& S, const Aggregates& aggregates, const Tentative& T,
                                        const SmoothingOptions& options);

}  // namespace cairn
