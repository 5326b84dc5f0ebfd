// The coarse matrix Q' A P for a prolongator of dense blocks.
#pragma once

#include "linalg/dist/block_transfer.hpp"
#include "linalg/dist/node_matrix.hpp"

namespace cairn {

// Collective. `norms` are A's row_norms, `sign` is that of its diagonal, and `room` is the bytes that this
// rank may spend on A P.
//
// A coarse unknown has no energy if its column of P is zero, or a motion of a whole free body. It gets a
// diagonal of the size of the terms that cancelled, so that its correction is nil and not huge.
DistMatrix block_galerkin(const NodeMatrix& A, Span<const double> norms, const BlockTransfer& transfer,
                          double sign, Offset room);

}  // namespace cairn
