#include "linalg/dist/dist_matrix.hpp"

#include "linalg/dist/rectangular.hpp"

namespace cairn {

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
  const BlockView<double> scalars{A.ptr.view(), A.col.view(), A.val.view(), 1, 1, BlockLayout::by_blocks};
  return export_blocks(exec, scalars, columns, rows);
}

GlobalRows fetch_ghost_rows(const DistMatrix& A) {
  return A.halo().send(Toward::ghosts, export_rows(A.exec(), A.local(), A.columns(), A.halo().shared()),
                       A.partition().end());
}

}  // namespace cairn
