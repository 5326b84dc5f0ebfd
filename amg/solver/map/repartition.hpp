// A partition with small halos, from the matrix's graph alone.
#pragma once

#include <optional>

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// Collective. A new rank for each row, with nodes kept whole. The ranks grow clusters together, and each then
// cuts the same small graph of the clusters. Empty if that would not cut far fewer couplings than A's
// partition does.
std::optional<Buffer<Index>> better_ranks(const DistMatrix& A, int block_size);

}  // namespace cairn
