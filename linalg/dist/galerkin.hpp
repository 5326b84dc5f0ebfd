// The coarse matrix R A P.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/dist/prolongator.hpp"

namespace cairn {

struct GalerkinOptions {
  double sign = 1;      // Of A's diagonal.
  bool record = false;  // Leaves a recipe with the transfer.
  ProductOptions product;
  // Work that each rank may do while coarse rows travel to fewer owners. The senders do theirs too: an MPI
  // that delivers nothing in the background keeps them waiting until the new owners are done.
  std::function<void()> while_gathering;
};

// Each rank multiplies its own rows of A, and sends the parts of coarse rows that it does not own to
// their owners. `norms` are A's row_norms. A must have the ghosts that the transfer was made for, and a
// recipe that the transfer has must be for A's pattern.
//
// A coarse point that stands for a whole singular block has a zero diagonal, to rounding. It gets a
// diagonal of the size of the terms that cancelled, so that its correction is nil and not huge.
DistMatrix galerkin(const DistMatrix& A, Span<const double> norms, SlotTransfer& transfer,
                    const GalerkinOptions& options);

}  // namespace cairn
