// A system of coupled balances, with each node's rows multiplied by the inverse of its diagonal block. That
// takes the other unknowns of a node out of each equation, whatever their units.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

struct BlockScaled {
  DistMatrix A;  // It stores every entry of its blocks, so it may have more ghosts than the matrix given.
  // `size` numbers for each row. A singular block gets the inverse of a slightly stiffer one.
  Buffer<double> inverses;
};

// Collective. A must have no zero on its diagonal, and no node split between ranks. `size` is at most 12.
BlockScaled scale_by_blocks(const DistMatrix& A, int size);

}  // namespace cairn
