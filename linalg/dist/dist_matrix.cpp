#include "linalg/dist/dist_matrix.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/row_offsets.hpp"

namespace cairn {
namespace {

struct ExportRow {
  CsrView A;
  ColumnView columns;
  Span<const Index> rows;
  Span<const Offset> ptr;
  Span<Global> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n) const {
    const Range<Offset> row = A.row(rows[n]);
    for (const Offset k : team.share(row)) {
      col[ptr[n] + k - row.first] = columns.global(A.col[k]);
      val[ptr[n] + k - row.first] = A.val[k];
    }
  }
};

}  // namespace

DistMatrix::DistMatrix(const Exec& exec, Csr local, Columns columns, std::uint64_t pattern)
    : local_(std::make_shared<Csr>(std::move(local))),
      columns_(std::make_shared<Columns>(std::move(columns))),
      halo_(std::make_shared<Halo>(exec, *columns_)),
      pattern_(pattern) {}

DistMatrix DistMatrix::among_owners() const {
  const Partition owners = partition().among_owners();
  DistMatrix same = *this;
  if (&owners.comm() != &comm())
    same.columns_ = std::make_shared<Columns>(Columns{owners, clone(exec(), columns_->ghosts)});
  return same;
}

DistMatrix move_to(const Exec& exec, DistMatrix A) {
  if (&A.exec() == &exec) return A;
  const auto stage = exec.ledger().open(Stage::copies);
  return {exec, clone(exec, A.local()), clone(exec, A.columns())};
}

GlobalRows export_rows(const Exec& exec, const Csr& A, const Columns& columns, Span<const Index> rows) {
  GlobalRows out{{exec, rows.size + 1}};
  for_each(exec, {rows.size, 2 * out.ptr.bytes()}, ListedLength{A.ptr.view(), rows, out.ptr.span().from(1)});
  const Offset entries = counts_to_offsets(exec, out.ptr.span());
  out.col = {exec, entries};
  out.val = {exec, entries};
  for_each_row(exec, {rows.size, 28 * entries, lanes_for(rows.size, entries)},
               ExportRow{A.view(), columns.view(), rows, out.ptr.view(), out.col.span(), out.val.span()});
  return out;
}

GlobalRows fetch_ghost_rows(const DistMatrix& A) {
  return A.halo().send(Toward::ghosts, export_rows(A.exec(), A.local(), A.columns(), A.halo().shared()),
                       A.partition().end());
}

}  // namespace cairn
