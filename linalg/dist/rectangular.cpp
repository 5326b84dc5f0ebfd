#include "linalg/dist/rectangular.hpp"

#include "linalg/dist/records.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/block_product.hpp"
#include "linalg/sparse/row_offsets.hpp"

namespace cairn {
namespace {

template <class T>
struct ExportBlocks {
  BlockView<T> A;
  ColumnView columns;
  Span<const Index> rows;
  Span<const Offset> ptr;
  Span<Global> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n) const {
    const Range<Offset> row = A.row(rows[n]);
    const int size = A.height * A.width;
    for (const Offset e : team.share(below(row.size())))
      col[ptr[n] + e] = columns.global(A.col[row.first + e]);
    for (const Offset e : team.share(below(row.size() * size)))
      val[ptr[n] * size + e] = A.val[row.first * size + e];
  }
};

// Another rank's order of columns is not this one's, so each block is placed by its rank in its row.
template <class T>
struct ImportBlocks {
  Span<const Offset> arrived_ptr;
  Span<const Index> arrived_col;
  Span<const double> arrived_val;
  int size;
  Offset blocks_before;
  Span<Offset> ends;
  Span<Index> col;
  Span<T> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n) const {
    const Range<Offset> row{arrived_ptr[n], arrived_ptr[n + 1]};
    if (team.leads()) ends[n] = blocks_before + row.last;
    for (const Offset k : team.share(row)) {
      Offset place = blocks_before + row.first;
      for (const Offset other : row) place += arrived_col[other] < arrived_col[k] ? 1 : 0;
      col[place] = arrived_col[k];
      for (const int e : below(size)) val[place * size + e] = static_cast<T>(arrived_val[k * size + e]);
    }
  }
};

// The first `rows` rows of A, and then those that have arrived. The numbering has only the ghosts in use.
template <class T>
Rectangular<T> stacked(const Exec& exec, const Rectangular<T>& A, Index rows, const GlobalRows& arrived) {
  const BlockMatrix<T>& own = A.local;
  const Offset blocks = download_one(exec, own.pattern.ptr.view(), rows);
  const auto more = static_cast<Index>(arrived.ptr.size() - 1);
  auto all = with_values<T>(
      exec, {rows + more, 0, {exec, Offset{rows} + more + 1}, {exec, blocks + arrived.col.size()}},
      own.height, own.width);
  copy(exec, own.pattern.ptr.view().first(rows + 1), all.pattern.ptr.span());
  copy(exec, own.pattern.col.view().first(blocks), all.pattern.col.span());
  copy(exec, own.val.view().first(blocks * arrived.values_per_entry), all.val.span());

  const ColumnList list{all.pattern.col.span().first(blocks)};
  Columns columns = covering(exec, A.columns.partition, arrived.col.view(),
                             used_columns(exec, A.columns, list, A.columns.owned()).view());
  renumber(exec, list, A.columns, columns);
  all.pattern.columns = columns.size();
  const Buffer<Index> local = to_local(exec, columns, arrived.col.view());
  for_each_row(
      exec, {more, 2 * arrived.val.bytes(), lanes_for(more, 8 * local.size())},
      ImportBlocks<T>{arrived.ptr.view(), local.view(), arrived.val.view(), arrived.values_per_entry, blocks,
                      all.pattern.ptr.span().from(rows + 1), all.pattern.col.span(), all.val.span()});
  return {std::move(all), std::move(columns)};
}

}  // namespace

template <class T>
GlobalRows export_blocks(const Exec& exec, const BlockView<T>& A, const Columns& columns,
                         Span<const Index> rows) {
  GlobalRows out{{exec, rows.size + 1}};
  out.values_per_entry = A.height * A.width;
  for_each(exec, {rows.size, 2 * out.ptr.bytes()}, ListedLength{A.ptr, rows, out.ptr.span().from(1)});
  out.col = {exec, counts_to_offsets(exec, out.ptr.span())};
  out.val = {exec, out.col.size() * out.values_per_entry};
  for_each_row(exec,
               {rows.size, 2 * (out.col.bytes() + out.val.bytes()), lanes_for(rows.size, out.val.size())},
               ExportBlocks<T>{A, columns.view(), rows, out.ptr.view(), out.col.span(), out.val.span()});
  return out;
}
template GlobalRows export_blocks(const Exec&, const BlockView<double>&, const Columns&, Span<const Index>);

template <class T>
Rectangular<T> with_ghost_rows(const Halo& halo, const Rectangular<T>& A) {
  const Exec& exec = halo.exec();
  return stacked(exec, A, A.local.pattern.rows,
                 halo.send(Toward::ghosts, export_blocks(exec, A.local.view(), A.columns, halo.shared())));
}
template Rectangular<float> with_ghost_rows(const Halo&, const Rectangular<float>&);
template Rectangular<double> with_ghost_rows(const Halo&, const Rectangular<double>&);

Rectangular<double> sum_shares(const Halo& halo, Index owned, Rectangular<double> shares,
                               BlockLayout layout) {
  const Exec& exec = halo.exec();
  const Buffer<Index> foreign = counting_from(exec, owned, shares.local.pattern.rows - owned);
  shares = stacked(
      exec, shares, owned,
      halo.send(Toward::owners, export_blocks(exec, shares.local.view(), shares.columns, foreign.view())));
  return {add_block_rows(exec, shares.local, owned, arrivals_by_point(halo, owned), layout),
          std::move(shares.columns)};
}

Rectangular<double> product(const Exec& exec, const Rectangular<double>& A, const Rectangular<double>& B) {
  Rectangular<double> right = with_ghost_rows(Halo(exec, A.columns), B);
  return {block_product(exec, A.local.view(), right.local), std::move(right.columns)};
}

Rectangular<double> transpose(const Exec& exec, const Rectangular<double>& A, const Partition& rows) {
  return sum_shares(Halo(exec, A.columns), A.columns.owned(),
                    {block_transpose(exec, A.local), {rows, {exec, 0}}}, BlockLayout::by_blocks);
}

}  // namespace cairn
