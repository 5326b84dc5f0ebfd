#include "amg/solver/survey.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "amg/solver/policy/tolerances.hpp"
#include "linalg/dist/refusal.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct Findings {
  enum { skew, couplings, departure, negative_rows, line_share, stiffness, imbalance, count };
  Totals<double, count> sums;
  double largest = 0;
  double smallest = HUGE_VAL;
  double least_sum = 0;
  Index first_zero = no_row;
  Index first_not_finite = no_row;

  CAIRN_HD void merge(const Findings& other) {
    sums.merge(other.sums);
    largest = larger(largest, other.largest);
    smallest = smaller(smallest, other.smallest);
    least_sum = smaller(least_sum, other.least_sum);
    first_zero = smaller(first_zero, other.first_zero);
    first_not_finite = smaller(first_not_finite, other.first_not_finite);
  }
};

struct RowSums {
  double diagonal = 0;
  double sum = 0;  // This and the rest are of the couplings.
  double magnitude = 0;
  // The high halves of the three largest magnitudes, which integer instructions can rank.
  std::int32_t largest = 0;
  std::int32_t second = 0;
  std::int32_t third = 0;

  CAIRN_HD static double value_of(std::int32_t high) { return bits_as<double>(std::int64_t{high} << 32); }

  CAIRN_HD void merge(const RowSums& other) {
    diagonal += other.diagonal;
    sum += other.sum;
    magnitude += other.magnitude;
    rank(other.largest);
    rank(other.second);
    rank(other.third);
  }
  CAIRN_HD void add_coupling(double a) {
    sum += a;
    magnitude += fabs(a);
    rank(static_cast<std::int32_t>(bits_as<std::int64_t>(a) >> 32) & INT32_MAX);
  }
  CAIRN_HD void rank(std::int32_t size) {
    third = larger(third, smaller(second, size));
    second = larger(second, smaller(largest, size));
    largest = larger(largest, size);
  }
};

// Symmetry is tested without a transpose: with pseudo-random g_ij = -g_ji, the sum of a_ij g_ij
// vanishes for a symmetric matrix and almost surely for no other.
struct SurveyRow {
  using Sum = Findings;
  [[maybe_unused]] static constexpr int most_registers = 64;
  CsrView A;
  ColumnView columns;
  Span<double> norms;

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Findings& found) const {
    const std::uint32_t mine = scramble(columns.first + i);
    RowSums row;
    A.for_row(team, i, [&](Index j, double a) {
      const auto g = static_cast<std::int32_t>(mine - scramble(columns.global(j)));
      found.sums[Findings::skew] += g == INT32_MIN ? 0 : a * 0x1p-31 * g;
      row.diagonal += j == i ? a : 0;
      row.add_coupling(j == i ? 0 : a);
    });
    row = team.merge(row);
    if (!team.leads()) return;

    const double d = fabs(row.diagonal);
    const double norm = norms[i] = d + row.magnitude;
    const double sum = row.diagonal < 0 ? -row.sum : row.sum;
    const double like_signed = (row.magnitude + sum) / 2;
    const double departure = like_signed + larger(row.magnitude - d, 0.0);
    // Most rows need neither division, and one with a zero in it is slow.
    const double stiffness = d < largest_stiffness * fabs(d + sum) ? d / fabs(d + sum) : largest_stiffness;
    if (departure > 0) found.sums[Findings::departure] += departure / norm;
    found.sums[Findings::couplings] += row.magnitude;
    found.sums[Findings::negative_rows] += row.diagonal < 0 ? 1 : 0;
    const bool two_stand_out =
        RowSums::value_of(row.second) >
        larger(least_line_coupling * d, least_line_lead * RowSums::value_of(row.third));
    found.sums[Findings::line_share] += two_stand_out && like_signed > least_line_positives * d ? 1 : 0;
    found.sums[Findings::stiffness] += d + sum > 0 ? stiffness : larger(stiffness, stiffness_of_negative_sum);
    if (d + sum < -negligible_row_sum * d) {
      found.sums[Findings::imbalance] += shortfall((d + sum) / d);
      found.least_sum = smaller(found.least_sum, (d + sum) / d);
    }
    found.largest = larger(found.largest, norm);
    found.smallest = smaller(found.smallest, d);
    if (d == 0) found.first_zero = smaller(found.first_zero, i);
    if (!(norm < HUGE_VAL)) found.first_not_finite = smaller(found.first_not_finite, i);
  }
};

// Reads only the lengths of most rows. Of one row in `stride`, it also tests whether two neighbours close a
// cycle of three or four points. Their rows name the ghosts too, so the partition does not bias the result.
struct SurveyGraph {
  enum { squared_lengths, pairs, cycles };
  struct Sum : Totals<double, 3> {
    Offset longest = 0;

    CAIRN_HD void merge(const Sum& other) {
      Totals::merge(other);
      longest = larger(longest, other.longest);
    }
  };
  static constexpr Index samples = 512;
  static constexpr Offset most_compared = 32;  // Entries of a row.
  CsrView A;
  Index rows;
  std::uint32_t stride;  // A power of two.

  CAIRN_HD Span<const Index> first_columns(Index i) const {
    return A.columns_of(i).first(smaller(A.row(i).size(), most_compared));
  }

  CAIRN_HD bool joined(Index j, Index k, Index except) const {
    const Span<const Index> ours = first_columns(j);
    const Span<const Index> theirs = first_columns(k);
    for (const Offset e : below(ours.size)) {
      for (const Offset f : below(theirs.size)) {
        if (ours[e] == theirs[f] && ours[e] != except) return true;
      }
    }
    return false;
  }

  CAIRN_HD void operator()(Index i, Sum& sums) const {
    const auto length = static_cast<double>(A.row(i).size());
    sums[squared_lengths] += length * length;
    sums.longest = larger(sums.longest, A.row(i).size());
    if ((scramble(i) & (stride - 1)) != 0) return;
    // The pair is drawn at random, since a numbering can be against any fixed choice: in a refined mesh, a
    // new point's first two neighbours are the two ends of its edge.
    const Span<const Index> columns = first_columns(i);
    const auto usable = [&](Offset e) { return columns[e] != i && columns[e] < rows; };
    std::uint32_t count = 0;
    for (const Offset e : below(columns.size)) count += usable(e) ? 1 : 0;
    if (count < 2) return;
    const std::uint32_t draw = scramble(Global{i} + rows);
    const std::uint32_t first = draw % count;
    const std::uint32_t second = (first + 1 + draw / count % (count - 1)) % count;
    Index j = i;
    Index k = i;
    std::uint32_t seen = 0;
    for (const Offset e : below(columns.size)) {
      if (!usable(e)) continue;
      if (seen == first) j = columns[e];
      if (seen++ == second) k = columns[e];
    }
    sums[pairs] += 1;
    sums[cycles] += joined(j, k, i) ? 1 : 0;
  }
};

SurveyGraph::Sum survey_graph(const Exec& exec, const Csr& A) {
  const std::uint32_t stride = std::bit_ceil<std::uint32_t>(A.rows / SurveyGraph::samples);
  return for_each(exec, {A.rows, A.ptr.bytes()}, SurveyGraph{A.view(), A.rows, stride});
}

}  // namespace

Properties survey(const DistMatrix& A, Span<double> norms) {
  const auto stage = A.exec().ledger().open(Stage::input);
  Work work = A.local().pass(12, 8);
  work.lanes = lanes_for(A.rows(), A.local().entries() / 2);  // Much of the work is per lane, not per entry.
  Findings found = for_each_light_row(A.exec(), work, SurveyRow{A.local().view(), A.columns().view(), norms});
  refuse_row(A.partition(), found.first_not_finite, "has a value that is not finite");
  refuse_row(A.partition(), found.first_zero, "has a zero on the diagonal");

  const SurveyGraph::Sum graph = survey_graph(A.exec(), A.local());
  const auto own_entries = static_cast<double>(A.local().entries());
  std::vector<double> sums(std::begin(found.sums.value), std::end(found.sums.value));
  sums.insert(sums.end(), {own_entries, graph[SurveyGraph::squared_lengths], graph[SurveyGraph::pairs],
                           graph[SurveyGraph::cycles]});
  enum { entries = Findings::count, squared_lengths, pairs, cycles };
  std::array extremes{found.largest, -found.smallest, -found.least_sum, static_cast<double>(graph.longest)};
  A.comm().reduce(std::span<double>(sums), MPI_SUM);
  A.comm().reduce(std::span<double>(extremes), MPI_MAX);
  // One rank's long row is a long column on the others, and so a long row of their restrictions.
  A.exec().longest_row = static_cast<Offset>(extremes[3]);

  const auto rows = static_cast<double>(A.partition().total());
  const double negative = sums[Findings::negative_rows];
  Properties properties{A.partition().total(), static_cast<Offset>(sums[entries])};
  properties.longest_row = A.exec().longest_row;
  properties.symmetric = std::abs(sums[Findings::skew]) <= largest_symmetric_skew * sums[Findings::couplings];
  properties.one_sign = negative == 0 || negative == rows;
  properties.sign = negative > rows / 2 ? -1 : 1;
  properties.departure = sums[Findings::departure] / larger(rows, 1.0);
  properties.near_m_matrix = properties.one_sign && properties.departure < largest_m_matrix_departure;
  properties.line_share = sums[Findings::line_share] / larger(rows, 1.0);
  properties.stiffness = sums[Findings::stiffness] / larger(rows, 1.0);
  properties.row_imbalance = {sums[Findings::imbalance] / larger(rows, 1.0),
                              -extremes[2] < policy::least_row_sum};
  // The sum of n (n - 1) over the sum of n, for rows of n + 1 entries.
  properties.branching =
      (sums[squared_lengths] - 3 * sums[entries] + 2 * rows) / larger(sums[entries] - rows, 1.0);
  if (sums[pairs] > 0) properties.short_cycle_share = sums[cycles] / sums[pairs];
  properties.irregular = graph[SurveyGraph::squared_lengths] * A.rows() >
                         (1 + std::pow(least_irregular_deviation, 2)) * own_entries * own_entries;
  properties.scale = std::ldexp(1.0, -larger((std::ilogb(extremes[0]) + std::ilogb(extremes[1])) / 2, -1000));
  properties.spread = extremes[0] / -extremes[1];
  return properties;
}

}  // namespace cairn
