#include "coarsen/strength.hpp"

#include <cmath>

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

constexpr int group_bits = 5;
constexpr int group = 1 << group_bits;

// Room for every coupling of a group's longest row, so that A's values are read only once.
struct SizeGroup {
  Span<const Offset> ptr;
  Span<Offset> sizes;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset g) const {
    const Range<Offset> rows{g * group, smaller((g + 1) * group, ptr.size - 1)};
    int longest = 0;
    for (const Offset i : team.share(rows))
      longest = larger(longest, static_cast<int>(ptr[i + 1] - ptr[i]) - 1);
    longest = team.max(longest);
    if (team.leads()) sizes[g] = Offset{smaller(longest, most_strong)} * group;
  }
};

// j is a strong coupling of i when -s a_ij > theta max_k(-s a_ik), where k != i and s = sign(a_ii).
// With `Counts` it only writes how many there are.
template <bool Counts>
struct ListStrong {
  CsrView A;
  StrengthOptions options;
  GraphView layout;
  Span<std::uint8_t> degree;
  Span<Index> strong;
  Span<float> weights;
  Span<float> excess;
  Span<Offset> counts;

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
    const Offset start = Counts ? 0 : layout.start(i);
    const HeldRow entries(team, A, i);
    Survey row;
    entries.for_each([&](Index j, double a) { row.merge(j == i ? Survey{a, a, 0, 0} : Survey{0, a, a, a}); });
    row = team.merge(row);
    const double s = row.diagonal < 0 ? -1 : 1;
    const double inverse = 1 / row.diagonal;
    const bool dominant = options.max_row_sum < 1 && fabs(row.sum) > options.max_row_sum * fabs(row.diagonal);
    const double bar = dominant ? HUGE_VAL : options.threshold * (s < 0 ? row.most : -row.least);

    int place = 0;
    if (Counts || team.size() > 1)
      entries.for_each([&](Index j, double a) { place += j != i && -s * a > bar ? 1 : 0; });
    if constexpr (Counts) {
      place = team.sum(place);
      if (team.leads()) counts[i] = smaller(place, most_strong);
      return;
    }
    place = team.sum_before(place);
    entries.for_each([&](Index j, double a) {
      if (j == i || !(-s * a > bar) || place >= most_strong) return;
      const Offset k = start + (place++ << layout.group_bits);
      strong[k] = j;
      weights[k] = static_cast<float>(-a * inverse);
    });
    if (team.lane() + 1 < team.size()) return;
    degree[i] = static_cast<std::uint8_t>(smaller(place, most_strong));
    excess[i] = static_cast<float>(row.sum * inverse);
  }
};

struct SumDegrees {
  using Sum = Totals<Offset, 1>;
  Span<const std::uint8_t> degree;

  CAIRN_HD void operator()(Index i, Sum& edges) const { edges[0] += degree[i]; }
};

// Sets the groups and their starts, and the number of edges if it has to count them. Returns the room.
Offset lay_out(Strength& S, const StrengthOptions& options) {
  const Exec& exec = S.A.exec();
  const Csr& A = S.A.local();
  const Offset groups = ceil_div<Offset>(A.rows, group);
  S.starts = {exec, groups + 1};
  for_each_row(exec, {groups, A.ptr.bytes(), 8}, SizeGroup{A.ptr.view(), S.starts.span().from(1)});
  const Offset padded = counts_to_offsets(exec, S.starts.span());
  if (static_cast<double>(padded) <= 1.2 * static_cast<double>(A.entries() - A.rows)) {
    S.group_bits = group_bits;
    return padded;
  }
  S.starts = {exec, Offset{A.rows} + 1};
  for_each_row(exec, A.pass(12, 8),
               ListStrong<true>{.A = A.view(), .options = options, .counts = S.starts.span().from(1)});
  return S.edges = counts_to_offsets(exec, S.starts.span());
}

}  // namespace

Strength strong_couplings(const DistMatrix& A, const StrengthOptions& options) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::strength);
  const Csr& local = A.local();
  Strength S{.A = A, .degree = {exec, A.rows()}};
  const Offset room = lay_out(S, options);
  S.strong = {exec, room};
  S.weights = {exec, room};
  S.excess = {exec, A.rows()};
  for_each_row(exec, local.pass(12, 5),
               ListStrong<false>{local.view(), options, S.view(), S.degree.span(), S.strong.span(),
                                 S.weights.span(), S.excess.span()});
  if (S.edges == 0) S.edges = for_each(exec, {A.rows(), A.rows()}, SumDegrees{S.degree.view()})[0];
  exec.ledger().current().kernel_bytes += 8 * S.edges;
  return S;
}

}  // namespace cairn
