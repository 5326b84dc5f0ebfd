// A rectangular matrix whose rows are spread over the ranks. Its entries are dense blocks, which may be 1 by
// 1, and all indices count blocks. Every call is collective.
#pragma once

#include "linalg/dist/halo.hpp"
#include "linalg/sparse/blocks.hpp"

namespace cairn {

template <class T>
struct Rectangular {
  BlockMatrix<T> local;
  Columns columns;
};

// A B. B's rows are spread like A's columns, and stored by blocks.
Rectangular<double> product(const Exec& exec, const Rectangular<double>& A, const Rectangular<double>& B);

// `rows` says how A's rows are spread. Those of the result are spread like A's columns.
Rectangular<double> transpose(const Exec& exec, const Rectangular<double>& A, const Partition& rows);

// The listed rows of a matrix that is stored by blocks, with global columns. Not collective.
template <class T>
GlobalRows export_blocks(const Exec& exec, const BlockView<T>& A, const Columns& columns,
                         Span<const Index> rows);

// A's rows, and after them copies of the rows of the ghosts of `halo`. A is stored by blocks.
template <class T>
Rectangular<T> with_ghost_rows(const Halo& halo, const Rectangular<T>& A);

// `shares` is stored by blocks, and has a row for each of the `owned` points and then for each ghost of
// `halo`. Each row of the result is the sum of all ranks' shares of it.
Rectangular<double> sum_shares(const Halo& halo, Index owned, Rectangular<double> shares, BlockLayout layout);

}  // namespace cairn
