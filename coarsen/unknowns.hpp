// Systems with several unknowns a node are coarsened and interpolated unknown by unknown.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/dist/prolongator.hpp"

namespace cairn {

// For each owned point, which unknown it is. On the finest level they take turns.
using Unknowns = Buffer<std::uint8_t>;

Unknowns interleaved_unknowns(const DistMatrix& A, int block_size);
Unknowns coarse_unknowns(const Unknowns& fine, const SlotTransfer& transfer);

// A with zeros for the couplings between different unknowns.
DistMatrix within_unknowns(const DistMatrix& A, const Unknowns& unknowns);

}  // namespace cairn
