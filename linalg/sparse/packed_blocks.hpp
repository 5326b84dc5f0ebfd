// The packed form of a square matrix of 2 by 2, 3 by 3 or 6 by 6 blocks, for the solve.
//
// It is applied as S_i x_i + the sum over j != i of A_ij (x_j - x_i), where x_i is a node's unknowns and the
// row's sum of blocks S_i is taken before rounding. So what A does to a translation is exact, and its error
// on a rotation is the rounding of the difference between neighbours, however far the body has moved.
//
// A block is a run of 32-bit words: its column, and then its values. Pairs of words are interleaved over 32
// blocks, so that the lanes that take neighbouring blocks read neighbouring pairs.
#pragma once

#include "linalg/sparse/blocks.hpp"
#include "linalg/sparse/operator.hpp"

namespace cairn {

enum class BlockValues {
  fp32,
  // 16-bit integers and a power of two for the block. Only for matrices whose near-null vectors differ little
  // between neighbouring nodes, as rigid-body motions do.
  fixed16
};

inline bool can_pack_blocks(int size) { return size == 2 || size == 3 || size == 6; }

// A times `scale`. Every row must have its diagonal block. `columns` counts blocks.
Operator pack_blocks(const Exec& exec, const BlockView<double>& A, Index columns, double scale,
                     BlockValues values);

}  // namespace cairn
