#include "relax/across_lines.hpp"

#include <cmath>

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// Each positive coupling searches its row, so the work is the square of the length.
constexpr Offset longest_searched = 128;

struct SumAcrossLines {
  CsrView A;
  Span<const LineLinks> links;
  Span<float> ratios;

  // Of row i's couplings to j and to its links.
  CAIRN_HD double sum_along(Range<Offset> row, Offset k) const {
    const LineLinks line = links[A.col[k]];
    double sum = A.val[k];
    for (const Offset other : row) {
      if (A.col[other] == line.to[0] || A.col[other] == line.to[1]) sum += A.val[other];
    }
    return sum;
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> row = A.row(i);
    enum { positive, negative };
    Totals<double, 2> sums;
    if (links[i].count() > 0 && row.size() <= longest_searched) {
      double diagonal = 0;
      for (const Offset k : team.share(row)) diagonal += A.col[k] == i ? A.val[k] : 0;
      const double s = team.sum(diagonal) < 0 ? -1 : 1;
      for (const Offset k : team.share(row)) {
        if (A.col[k] == i || A.col[k] >= links.size || !(s * A.val[k] > 0)) continue;
        const double sum = s * sum_along(row, k);
        sums.merge({{larger(sum, 0.0), larger(-sum, 0.0)}});
      }
      sums = team.merge(sums);
    }
    if (team.leads())
      ratios[i] = sums[negative] > 0 ? static_cast<float>(sums[positive] / sums[negative]) : HUGE_VALF;
  }
};

}  // namespace

Buffer<float> ratios_across_lines(const Exec& exec, const Csr& A, Span<const LineLinks> links) {
  Buffer<float> ratios(exec, A.rows);
  for_each_row(exec, A.pass(12, 12), SumAcrossLines{A.view(), links, ratios.span()});
  return ratios;
}

}  // namespace cairn
