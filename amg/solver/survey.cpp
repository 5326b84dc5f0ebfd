#include "amg/solver/survey.hpp"

#include <array>
#include <cmath>

#include "linalg/dist/refusal.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct Findings {
  enum { skew, couplings, departure, negative_rows, entries };
  Totals<double, 5> sums;
  double largest = 0;
  double smallest = HUGE_VAL;
  Index first_zero = no_row;
  Index first_not_finite = no_row;

  CAIRN_HD void merge(const Findings& other) {
    sums.merge(other.sums);
    largest = larger(largest, other.largest);
    smallest = smaller(smallest, other.smallest);
    first_zero = smaller(first_zero, other.first_zero);
    first_not_finite = smaller(first_not_finite, other.first_not_finite);
  }
};

// Symmetry is tested without a transpose: with pseudo-random g_ij = -g_ji, the sum of a_ij g_ij
// vanishes for a symmetric matrix and almost surely for no other.
struct SurveyRow {
  using Sum = Findings;
  CsrView A;
  ColumnView columns;
  Span<double> norms;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Findings& found) const {
    enum { diagonal, magnitude, sum };
    const std::uint32_t mine = scramble(columns.first + i);
    Totals<double, 3> row;
    A.for_row(team, i, [&](Index j, double a) {
      const auto g = static_cast<std::int32_t>(mine - scramble(columns.global(j)));
      found.sums[Findings::skew] += g == INT32_MIN ? 0 : a * 0x1p-31 * g;
      row[diagonal] += j == i ? a : 0;
      row[magnitude] += j == i ? 0 : fabs(a);
      row[sum] += j == i ? 0 : a;
    });
    row = team.merge(row);
    if (!team.leads()) return;

    const double d = fabs(row[diagonal]);
    const double norm = norms[i] = d + row[magnitude];
    const double like_signed = (row[magnitude] + (row[diagonal] < 0 ? -row[sum] : row[sum])) / 2;
    found.sums[Findings::couplings] += row[magnitude];
    found.sums[Findings::departure] += (like_signed + larger(row[magnitude] - d, 0.0)) / norm;
    found.sums[Findings::negative_rows] += row[diagonal] < 0 ? 1 : 0;
    found.largest = larger(found.largest, norm);
    found.smallest = smaller(found.smallest, d);
    if (d == 0) found.first_zero = smaller(found.first_zero, i);
    if (!(norm < HUGE_VAL)) found.first_not_finite = smaller(found.first_not_finite, i);
  }
};

struct SquareLength {
  using Sum = Totals<double, 1>;
  CsrView A;

  CAIRN_HD void operator()(Index i, Sum& squares) const {
    const auto length = static_cast<double>(A.row(i).size());
    squares[0] += length * length;
  }
};

bool has_irregular_rows(const Exec& exec, const Csr& A) {
  const auto entries = static_cast<double>(A.entries());
  return for_each(exec, {A.rows, A.ptr.bytes()}, SquareLength{A.view()})[0] * A.rows >
         1.01 * entries * entries;
}

struct GiveSign {
  CsrView A;
  double sign;
  Span<double> val;
  Span<double> factors;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    double diagonal = 0;
    A.for_row(team, i, [&](Index j, double a) { diagonal += j == i ? a : 0; });
    const double factor = team.sum(diagonal) < 0 ? -sign : sign;
    for (const Offset k : team.share(A.row(i))) val[k] = factor * A.val[k];
    if (team.leads()) factors[i] = factor;
  }
};

}  // namespace

SignedAlike with_one_sign(const DistMatrix& A, double sign) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::input);
  Csr local = clone(exec, A.local());
  Buffer<double> factors(exec, A.rows());
  for_each_row(exec, local.pass(20, 8), GiveSign{A.local().view(), sign, local.val.span(), factors.span()});
  return {{exec, std::move(local), clone(exec, A.columns())}, std::move(factors)};
}

Properties survey(const DistMatrix& A, Span<double> norms) {
  const auto stage = A.exec().ledger().open(Stage::input);
  Findings found =
      for_each_row(A.exec(), A.local().pass(12, 8), SurveyRow{A.local().view(), A.columns().view(), norms});
  refuse_row(A.partition(), found.first_not_finite, "has a value that is not finite");
  refuse_row(A.partition(), found.first_zero, "has a zero on the diagonal");

  found.sums[Findings::entries] = static_cast<double>(A.local().entries());
  std::array<double, 2> extremes{found.largest, -found.smallest};
  A.comm().reduce(std::span<double>(found.sums.value), MPI_SUM);
  A.comm().reduce(std::span<double>(extremes), MPI_MAX);
  const auto rows = static_cast<double>(A.partition().total());
  const double negative = found.sums[Findings::negative_rows];
  Properties properties{A.partition().total(), static_cast<Offset>(found.sums[Findings::entries])};
  properties.symmetric = std::abs(found.sums[Findings::skew]) <= 1e-12 * found.sums[Findings::couplings];
  properties.one_sign = negative == 0 || negative == rows;
  properties.sign = negative > rows / 2 ? -1 : 1;
  properties.near_m_matrix = properties.one_sign && found.sums[Findings::departure] < 0.02 * rows;
  properties.irregular = has_irregular_rows(A.exec(), A.local());
  properties.scale = std::ldexp(1.0, -larger((std::ilogb(extremes[0]) + std::ilogb(extremes[1])) / 2, -1000));
  properties.spread = extremes[0] / -extremes[1];
  return properties;
}

}  // namespace cairn
