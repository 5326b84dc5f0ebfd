// Block Jacobi and block Chebyshev: a few steps x += tau D^-1 (b - A x), where D holds the nodes' diagonal
// blocks.
#pragma once

#include "linalg/dist/node_matrix.hpp"
#include "linalg/sparse/packed_blocks.hpp"
#include "relax/smoother.hpp"

namespace cairn {

struct NodeHints {
  int size = 1;
  bool symmetric = true;
  BlockValues values = BlockValues::fp32;  // The fewest bits that keep this level's near-null vectors.
  // Of the level's present values, or empty. A smoother takes them, so the next one measures its own.
  Buffer<double> inverse_diagonal;
  double largest_eigenvalue = 0;
};

// Collective. A as the solve multiplies by it: by blocks, where its options and the nodes' size allow. It
// then also leaves the inverse diagonal in the hints.
DistOperator pack_nodes(const DistMatrix& A, NodeHints& hints, const OperatorOptions& options);

// Collective. Fills in the inverse diagonal and the eigenvalue. `options` are the solve's.
void measure_nodes(const NodeRows& A, const OperatorOptions& options, NodeHints& hints);

template <class T>
std::unique_ptr<Smoother<T>> make_block_smoother(const DistMatrix& A, const DistOperator& packed,
                                                 const SmootherOptions& options, NodeHints& hints);

}  // namespace cairn
