// The tentative prolongator of smoothed aggregation: the near-null vectors B, cut to each aggregate and made
// orthonormal there. It is kept as its factors, since its block for node i in aggregate J is B_i W_J.
#pragma once

#include "coarsen/aggregates.hpp"
#include "linalg/dist/node_matrix.hpp"
#include "linalg/sparse/dense_block.hpp"

namespace cairn {

struct Tentative {
  int modes = 0;
  Buffer<double> B;  // A row for each owned unknown and each ghost. It is zero in fixed unknowns.
  Columns columns;   // The aggregates of the owned nodes and the ghosts.
  std::shared_ptr<const Halo> halo;  // Of those columns.
  Buffer<Index> column_of_node;      // -1 for a node in no aggregate.
  // For each column, W_J and how many of its columns are not zero. Some are in an aggregate that is too small
  // or flat to tell all the modes apart.
  Buffer<double> W;
  Buffer<std::uint8_t> rank;
  DenseBlock coarse_modes;  // What the prolongator maps to B.
};

// Collective. The aggregates go to their owners under `coarse`. `fixed` has a flag for each owned unknown.
Tentative tentative_prolongator(const NodeMatrix& A, const Aggregates& aggregates, const Partition& coarse,
                                DenseBlock modes, Span<const std::uint8_t> fixed);

}  // namespace cairn
