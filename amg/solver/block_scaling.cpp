#include "amg/solver/block_scaling.hpp"

#include "linalg/exec/launch.hpp"
#include "relax/block_jacobi.hpp"

namespace cairn {
namespace {

// A node's rows have the same columns in the same order.
struct CombineRows {
  CsrView A;
  int size;
  Span<const double> inverses;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> row = A.row(i);
    const Offset first = A.row(i - i % size).first;
    for (const Offset e : team.share(below(row.size()))) {
      double sum = 0;
      for (const int m : below(size))
        sum += inverses[Offset{i} * size + m] * A.val[first + m * row.size() + e];
      val[row.first + e] = sum;
    }
  }
};

}  // namespace

BlockScaled scale_by_blocks(const DistMatrix& A, int size) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::input);
  const NodeRows nodes = node_rows(A, size);
  const Csr& full = nodes.scalars.local();
  Buffer<double> inverses = inverse_diagonal(exec, nodes.view());
  Csr scaled{full.rows, full.columns, clone(exec, full.ptr), clone(exec, full.col), {exec, full.entries()}};
  for_each_row(exec, full.pass(16, Offset{8} * size),
               CombineRows{full.view(), size, inverses.view(), scaled.val.span()});
  return {{exec, std::move(scaled), clone(exec, nodes.scalars.columns())}, std::move(inverses)};
}

}  // namespace cairn
