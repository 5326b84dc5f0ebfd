// One rank's rows of a sparse matrix whose entries are small dense blocks, with one index per block.
#pragma once

#include "linalg/sparse/block_sizes.hpp"
#include "linalg/sparse/csr.hpp"

namespace cairn {

// Where the values are: block after block, each by rows, or as the CSR matrix of the scalar rows has them.
enum class BlockLayout { by_blocks, as_csr };

inline constexpr Offset no_block = -1;

template <class T>
struct BlockSpan {
  Span<const Offset> ptr;
  Span<const Index> col;
  Span<T> val;
  int height;
  int width;
  BlockLayout layout;
  Offset skipped = 0;  // The blocks before the first one that `val` holds.

  struct Block {
    Span<T> val;
    Offset start;
    Index stride;

    CAIRN_HD T& operator()(int r, int c) const { return val[start + Offset{r} * stride + c]; }
  };

  CAIRN_HD Index rows() const { return static_cast<Index>(ptr.size - 1); }
  CAIRN_HD Range<Offset> row(Index i) const { return {ptr[i], ptr[i + 1]}; }
  // Block k, which is in `row`.
  CAIRN_HD Block block(Range<Offset> row, Offset k) const {
    if (layout == BlockLayout::by_blocks) return {val, (k - skipped) * (Offset{height} * width), width};
    return {val, (row.first - skipped) * (Offset{height} * width) + (k - row.first) * width,
            static_cast<Index>(row.size()) * width};
  }
  CAIRN_HD Index row_of(Offset k) const { return static_cast<Index>(lower_bound(ptr, k + 1) - 1); }
  // The position of block (i, j), or no_block. The row must be sorted.
  CAIRN_HD Offset find(Index i, Index j) const {
    const Offset first = ptr[i];
    const Span<const Index> columns = col.from(first);
    Index low = 0;
    auto count = static_cast<Index>(ptr[i + 1] - first);
    if (count == 0) return no_block;
    while (count > 1) {
      const Index half = count / 2;
      low += columns[low + half] <= j ? half : 0;
      count -= half;
    }
    return columns[low] == j ? first + low : no_block;
  }
};
template <class T>
using BlockView = BlockSpan<const T>;

// Its rows are sorted by column.
template <class T>
struct BlockMatrix {
  Csr pattern;  // Of the blocks, without values.
  int height = 1;
  int width = 1;
  BlockLayout layout = BlockLayout::by_blocks;
  Buffer<T> val;

  Offset blocks() const { return pattern.entries(); }
  Offset bytes() const { return pattern.bytes() + val.bytes(); }
  BlockView<T> view() const {
    return {pattern.ptr.view(), pattern.col.view(), val.view(), height, width, layout};
  }
  BlockSpan<T> span() { return {pattern.ptr.view(), pattern.col.view(), val.span(), height, width, layout}; }
};

// The values are not initialised.
template <class T>
BlockMatrix<T> with_values(const Exec& exec, Csr pattern, int height, int width,
                           BlockLayout layout = BlockLayout::by_blocks) {
  Buffer<T> val(exec, pattern.entries() * height * width);
  return {std::move(pattern), height, width, layout, std::move(val)};
}

// A matrix's blocks column by column. It stands for the transpose, whose values stay where they are.
struct BlockColumns {
  Buffer<Offset> ptr;
  Buffer<Index> row;  // Ascending in each column.
  Buffer<std::uint32_t> position;

  Index count() const { return static_cast<Index>(ptr.size() - 1); }
};

BlockColumns by_columns(const Exec& exec, const Csr& pattern);

// The same matrix with one index per number. Its layout must be as_csr.
Csr to_scalars(const Exec& exec, BlockMatrix<double> A);

}  // namespace cairn
