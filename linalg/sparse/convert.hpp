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
Csr to_csr(const Exec& exec, const Source& source, Index rows, Index columns) {
  Csr A{rows, columns, {exec, Offset{rows} + 1}};
  for_each(exec, {rows, 2 * A.ptr.bytes()}, CountRow<Source>{source, A.ptr.span().from(1)});
  A.col = {exec, counts_to_offsets(exec, A.ptr.span())};
  A.val = {exec, A.entries()};
  for_each_row(exec, A.pass(24, 0), CopyRow<Source>{source, A.ptr.view(), A.col.span(), A.val.span()});
  return A;
}

}  // namespace cairn
