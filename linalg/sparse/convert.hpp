// Copies the row sources into CSR.
#pragma once

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/row_sources.hpp"

namespace cairn {

template <class Source>
struct CountRow {
  Source source;
  Span<Offset> counts;

  CAIRN_HD void operator()(Index i) const { counts[i] = source.row(i).length(); }
};

template <class Source>
struct CopyRow {
  Source source;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const auto row = source.row(i);
    for (const Index e : team.share(below(row.length()))) {
      const RowEntry entry = row[e];
      col[ptr[i] + e] = entry.column;
      val[ptr[i] + e] = entry.value;
    }
  }
};

template <class Source>
Buffer<Offset> row_lengths(const Exec& exec, const Source& source, Index rows) {
  Buffer<Offset> ptr(exec, Offset{rows} + 1);
  for_each(exec, {rows, 2 * ptr.bytes()}, CountRow<Source>{source, ptr.span().from(1)});
  return ptr;
}

// `shape` may count more entries than the offsets do.
template <class Source>
Csr copy_rows(const Exec& exec, const Source& source, const Shape& shape, Buffer<Offset> ptr) {
  Csr A{shape.rows, shape.columns, std::move(ptr), {exec, shape.entries}, {exec, shape.entries}};
  Work work = A.pass(24, 0);
  work.lanes =
      lanes_for_uneven(A.rows, 4 * A.entries());  // A lane for most entries keeps the stores together.
  for_each_row(exec, work, CopyRow<Source>{source, A.ptr.view(), A.col.span(), A.val.span()});
  return A;
}

template <class Source>
Csr to_csr(const Exec& exec, const Source& source, Index rows, Index columns) {
  Buffer<Offset> ptr = row_lengths(exec, source, rows);
  const Offset entries = counts_to_offsets(exec, ptr.span());
  return copy_rows(exec, source, {rows, columns, entries}, std::move(ptr));
}

}  // namespace cairn
