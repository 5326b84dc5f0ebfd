#include "linalg/sparse/csr.hpp"

#include <cmath>

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct RowNorm {
  CsrView A;
  Span<double> norms;

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    double norm = 0;
    A.for_row(team, i, [&](Index, double a) { norm += fabs(a); });
    norm = team.sum(norm);
    if (team.leads()) norms[i] = norm;
  }
};

}  // namespace

Buffer<double> row_norms(const Exec& exec, const Csr& A) {
  Buffer<double> norms(exec, A.rows);
  for_each_row(exec, A.pass(8, 8), RowNorm{A.view(), norms.span()});
  return norms;
}

}  // namespace cairn
