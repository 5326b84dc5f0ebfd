// Which couplings between nodes are strong.
//
// With every unknown scaled to a unit diagonal, s_ij is the Frobenius norm of block (i, j). The coupling is
// strong when s_ij >= threshold max_k s_ik, where k != i.
#pragma once

#include "coarsen/strength.hpp"
#include "linalg/dist/node_matrix.hpp"

namespace cairn {

struct NodeStrengthOptions {
  double threshold = 0;
  // The least threshold at a node where at most two couplings reach it, so that thin elements are aggregated
  // along their short edges.
  double line_threshold = 0;
  // An unknown counts as fixed if its couplings to other nodes, so scaled, have a smaller norm than this.
  double fixed_below = 0;
};

struct NodeStrength {
  // It keeps the pattern of the nodes, in which a weak coupling points to its own node but keeps its weight.
  // The weights are whole numbers, so that their sums do not depend on the order. A node whose unknowns are
  // all fixed has no couplings.
  Strength graph;
  Buffer<std::uint8_t> fixed;  // For each owned unknown.
};

// Collective.
NodeStrength node_strength(const NodeMatrix& A, const NodeStrengthOptions& options);

}  // namespace cairn
