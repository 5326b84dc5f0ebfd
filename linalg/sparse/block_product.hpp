// Products and sums of matrices of blocks. The pattern of a result comes from the row builder. Each of its
// blocks then belongs to one team, which adds its terms in a fixed order, so no sum needs an atomic.
#pragma once

#include "linalg/sparse/blocks.hpp"
#include "linalg/sparse/ell.hpp"

namespace cairn {

// A B. B is stored by blocks, and has a row for each column of A.
BlockMatrix<double> block_product(const Exec& exec, const BlockView<double>& A, const BlockMatrix<double>& B);

// Q' A P. Q has A's rows and blocks of P's shape, and is given as its transpose `R` and its values. P has a
// row for each column of A. A P is formed for some rows at a time, in about `room` bytes.
BlockMatrix<double> block_triple_product(const Exec& exec, const BlockColumns& R, Span<const float> Q,
                                         const BlockView<double>& A, const BlockMatrix<float>& P, Offset room,
                                         BlockLayout layout);

// Row i of the result is row i of A plus the rows `rows` + n, for each n that `sources` lists for i.
BlockMatrix<double> add_block_rows(const Exec& exec, const BlockMatrix<double>& A, Index rows,
                                   const Transpose& sources, BlockLayout layout);

BlockMatrix<double> block_transpose(const Exec& exec, const BlockMatrix<double>& A);

}  // namespace cairn
