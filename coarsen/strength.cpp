#include "coarsen/strength.hpp"

#include <cmath>

#include "amg/core/launch.hpp"

namespace cairn {
namespace {

// j is a strong coupling of i when -s a_ij > theta max_k(-s a_ik), where k != i and s = sign(a_ii).
struct MarkStrong {
  CsrView A;
  StrengthOptions options;
  Span<Index> strong;
  Span<std::uint8_t> degree;

  struct Survey {
    double diagonal = 0;
    double sum = 0;
    double least = 0;
    double most = 0;

    CAIRN_HD void merge(const Survey& other) {
      diagonal += other.diagonal;
      sum += other.sum;
      least = smaller(least, other.least);
      most = larger(most, other.most);
    }
  };

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> entries = team.share(A.row(i));
    Survey row;
    for (const Offset k : entries) {
      const double a = A.val[k];
      row.merge(A.col[k] == i ? Survey{a, a, 0, 0} : Survey{0, a, a, a});
    }
    row = team.merge(row);
    const double s = row.diagonal < 0 ? -1 : 1;
    const bool dominant = options.max_row_sum < 1 && fabs(row.sum) > options.max_row_sum * fabs(row.diagonal);
    const double bar = options.threshold * (s < 0 ? row.most : -row.least);

    int count = 0;
    for (const Offset k : entries) {
      const bool is_strong = !dominant && A.col[k] != i && -s * A.val[k] > bar;
      strong[k] = is_strong ? A.col[k] : weak;
      count += is_strong ? 1 : 0;
    }
    count = team.sum(count);
    if (team.leads()) degree[i] = static_cast<std::uint8_t>(smaller(count, 255));
  }
};

}  // namespace

Strength strong_couplings(const DistMatrix& A, const StrengthOptions& options) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::strength);
  Strength S{A, {exec, A.local().entries()}, {exec, A.rows()}};
  for_each_row(exec, A.local().pass(16, 1),
               MarkStrong{A.local().view(), options, S.strong.span(), S.degree.span()});
  return S;
}

}  // namespace cairn
