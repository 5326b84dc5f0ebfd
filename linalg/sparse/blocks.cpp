#include "linalg/sparse/blocks.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/ell.hpp"

namespace cairn {
namespace {

struct MarkRow {
  CsrView A;
  Span<Index> rows;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(A.row(i))) rows[k] = i;
  }
};

struct RowOfPosition {
  Span<const std::uint32_t> position;
  Span<const Index> rows;
  Span<Index> row;

  CAIRN_HD void operator()(Offset t) const { row[t] = rows[position[t]]; }
};

struct ScalarRow {
  BlockView<double> A;
  Span<Offset> ptr;
  Span<Index> col;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> row = A.row(i / A.height);
    const auto first = A.block(row, row.first);
    const Offset start = first.start + Offset{i % A.height} * first.stride;
    if (team.leads()) ptr[i + 1] = start + first.stride;
    for (const Index e : team.share(below(first.stride)))
      col[start + e] = A.col[row.first + e / A.width] * A.width + e % A.width;
  }
};

}  // namespace

BlockColumns by_columns(const Exec& exec, const Csr& pattern) {
  Transpose sorted = group_positions(exec, clone(exec, pattern.col), pattern.columns);
  Buffer<Index> rows(exec, pattern.entries());
  for_each_row(exec, pattern.pass(4, 0), MarkRow{pattern.view(), rows.span()});
  BlockColumns columns{std::move(sorted.ptr), {exec, rows.size()}, std::move(sorted.slot)};
  for_each(exec, {rows.size(), 3 * rows.bytes()},
           RowOfPosition{columns.position.view(), rows.view(), columns.row.span()});
  return columns;
}

Csr to_scalars(const Exec& exec, BlockMatrix<double> A) {
  const Index rows = A.pattern.rows * A.height;
  Csr scalars{rows, A.pattern.columns * A.width, {exec, Offset{rows} + 1}, {exec, A.val.size()}};
  set_zero(exec, scalars.ptr.span().first(1));
  for_each_row(exec, scalars.pass(4, 0), ScalarRow{A.view(), scalars.ptr.span(), scalars.col.span()});
  scalars.val = std::move(A.val);
  return scalars;
}

}  // namespace cairn
