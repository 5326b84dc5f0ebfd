// The entries of a matrix in its ghost columns. A product takes them after the others, once the ghosts'
// values have arrived, so that the rest of the matrix is multiplied as on one rank.
#pragma once

#include "linalg/sparse/batch.hpp"
#include "linalg/sparse/row_sources.hpp"

namespace cairn {

// Of 32 consecutive rows: which have such entries, and how many rows before them do.
struct alignas(8) BorderMark {
  std::uint32_t rows;
  Index before;
};

// Where the rows that have such entries leave the product of their other entries.
struct BorderView {
  Span<const BorderMark> marks;  // Empty for a matrix with no border.
  Span<double> partial;

  CAIRN_HD bool has(Index i) const { return !marks.empty() && ((marks[i >> 5].rows >> (i & 31)) & 1) != 0; }
  template <class T>
  CAIRN_HD void keep(Index i, const Wide<T>& product) const {
    const BorderMark mark = marks[i >> 5];
    const Index n = mark.before + count_set_bits(mark.rows & ((1U << (i & 31)) - 1));
    reinterpret_cast<Wide<T>&>(partial[Offset{n} * width_of<T>]) = product;
  }
};

struct Border {
  static constexpr int most_totals = 16;

  Index owned = 0;  // Columns before the ghosts.
  // A square matrix's rows are summed with x_i in the place of each ghost, and the border adds a_ij (x_j -
  // x_i). The two parts then do not cancel where x is smooth.
  bool square = false;
  Buffer<Index> rows;
  Csr entries;  // A row for each of `rows`. Its columns count the ghosts.
  Buffer<BorderMark> marks;
  mutable Buffer<double> partial;        // One for each of `rows`, and then the totals of the other rows.
  mutable Buffer<double> batch_partial;  // Empty until a Batch is multiplied.

  template <class T>
  Span<double> partials() const {
    if (!is_batch<T>) return partial.span().first(rows.size());
    if (batch_partial.empty()) batch_partial = {partial.exec(), rows.size() * batch_width};
    return batch_partial.span();
  }
  template <class T>
  BorderView view() const {
    return {marks.view(), partials<T>()};
  }
  double* totals() const { return partial.data() + rows.size(); }
};

// A flag for each row.
template <class Source>
Buffer<std::uint8_t> rows_with_ghosts(const Exec& exec, const Source& source, const Shape& shape,
                                      Index owned_columns);

template <class Source>
Border find_border(const Exec& exec, const Source& source, const Shape& shape, Index owned_columns,
                   Span<const std::uint8_t> has_ghosts);

}  // namespace cairn
