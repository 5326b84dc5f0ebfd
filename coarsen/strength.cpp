#include "coarsen/strength.hpp"

#include <cmath>

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

constexpr int group_bits = 5;
constexpr int group = 1 << group_bits;
// Up to this size a device finds no layout worth its launches, and the rows start where those of A do.
constexpr Offset most_entries_in_place = 4000000;

// Room for every coupling of a group's longest row, so that A's values are read only once.
struct SizeGroup {
  using Sum = Totals<Offset, 1>;
  Span<const Offset> ptr;
  Span<Offset> sizes;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset g, Sum& room) const {
    const Range<Offset> rows{g * group, smaller((g + 1) * group, ptr.size - 1)};
    int longest = 0;
    for (const Offset i : team.share(rows))
      longest = larger(longest, static_cast<int>(ptr[i + 1] - ptr[i]) - 1);
    longest = team.max(longest);
    if (team.leads()) room[0] += sizes[g] = Offset{smaller(longest, most_strong)} * group;
  }
};

// j is a strong coupling of i when -s a_ij > theta_i max_k(-s a_ik), where k != i and s = sign(a_ii).
//
// On stretched finite elements, a mass matrix spreads each true coupling over several entries of both
// signs, which cancel for smooth vectors. Positive entries thus show that some of the negative ones only
// look strong, and theta_i rises with them.
//
// With `Counts` it only writes how many strong couplings there are.
template <bool Counts>
struct ListStrong {
  CsrView A;
  StrengthOptions options;
  Span<const float> highest_ratios;
  GraphView layout;
  Span<std::uint8_t> degree;
  Span<Index> strong;
  Span<float> weights;
  Span<float> excess;
  Span<Offset> counts;

  struct Survey {
    double diagonal = 0;
    double sum = 0;
    double magnitude = 0;  // Of the couplings.
    double least = 0;
    double most = 0;

    CAIRN_HD void merge(const Survey& other) {
      diagonal += other.diagonal;
      sum += other.sum;
      magnitude += other.magnitude;
      least = smaller(least, other.least);
      most = larger(most, other.most);
    }
  };

  CAIRN_HD double threshold_of(Index i, const Survey& row, double s) const {
    if (options.rise == 0 || !(row.magnitude > 0)) return options.threshold;
    const auto balance = static_cast<float>(s * (row.sum - row.diagonal) / row.magnitude);
    float ratio = larger(1 + balance, 0.0F) / larger(1 - balance, 0x1p-20F);
    if (!highest_ratios.empty()) ratio = smaller(ratio, highest_ratios[i]);
    return larger(options.threshold,
                  smaller(options.threshold + options.rise * ratio * ratio, options.highest));
  }

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Offset start = Counts ? 0 : layout.start(i);
    const HeldRow entries(team, A, i);
    Survey row;
    entries.for_each([&](Index j, double a) {
      row.merge(j == i ? Survey{a, a, 0, 0, 0} : Survey{0, a, fabs(a), a, a});
    });
    row = team.merge(row);
    const double s = row.diagonal < 0 ? -1 : 1;
    const double inverse = 1 / row.diagonal;
    const bool dominant = options.max_row_sum < 1 && fabs(row.sum) > options.max_row_sum * fabs(row.diagonal);
    const double bar = dominant ? HUGE_VAL : threshold_of(i, row, s) * (s < 0 ? row.most : -row.least);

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
  enum { edges, full_rows, empty_rows };
  using Sum = Totals<Offset, 3>;
  Span<const std::uint8_t> degree;

  CAIRN_HD void operator()(Index i, Sum& sums) const {
    sums[edges] += degree[i];
    sums[full_rows] += degree[i] == most_strong ? 1 : 0;
    sums[empty_rows] += degree[i] == 0 ? 1 : 0;
  }
};

// Lists the strongest couplings of each row that has no room for all, in place of its first ones.
struct KeepStrongest {
  CsrView A;
  GraphView layout;
  Span<Index> strong;
  Span<float> weights;

  CAIRN_HD Offset entries_of(Index i) const { return A.row(i).size(); }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    if (layout.degree[i] < most_strong) return;
    double diagonal = 0;
    A.for_row(team, i, [&](Index j, double a) { diagonal += j == i ? a : 0; });
    const double inverse = 1 / team.sum(diagonal);
    // Positive floats are ordered like their bits. The diagonal's weight, -1, has negative bits.
    const auto bits_of = [&](double a) { return bits_as<std::int32_t>(static_cast<float>(-a * inverse)); };
    const auto count_from = [&](std::int32_t least) {
      int count = 0;
      A.for_row(team, i, [&](Index, double a) { count += a != 0 && bits_of(a) >= least ? 1 : 0; });
      return count;
    };
    std::int32_t weakest = 0;  // Of those that are kept, found bit by bit.
    for (std::int32_t bit = 1 << 30; bit > 0; bit /= 2)
      weakest |= team.sum(count_from(weakest | bit)) >= most_strong ? bit : 0;

    // The stronger ones come first, and those that tie with the weakest take the room that is left.
    const int stronger = count_from(weakest + 1);
    int place = team.sum_before(stronger);
    int tied_place = team.sum(stronger);
    tied_place += team.sum_before(count_from(weakest) - stronger);
    A.for_row(team, i, [&](Index j, double a) {
      const std::int32_t bits = bits_of(a);
      if (a == 0 || bits < weakest) return;
      const int e = bits > weakest ? place++ : tied_place++;
      if (e >= most_strong) return;
      const Offset k = layout.start(i) + (e << layout.group_bits);
      strong[k] = j;
      weights[k] = bits_as<float>(bits);
    });
  }
};

// Sets the groups and their starts, and returns the room that they need.
Offset lay_out(Strength& S, const StrengthOptions& options, Span<const float> highest_ratios) {
  const Exec& exec = S.A.exec();
  const Csr& A = S.A.local();
  if (!exec.on_host() && A.entries() <= most_entries_in_place) {
    S.starts = Buffer<Offset>::borrow(exec, A.ptr.view());
    return A.entries();
  }
  const Offset groups = ceil_div<Offset>(A.rows, group);
  S.starts = {exec, groups + 1};
  const Offset padded =
      for_each_row(exec, {groups, A.ptr.bytes(), 8}, SizeGroup{A.ptr.view(), S.starts.span().from(1)})[0];
  if (static_cast<double>(padded) <= 1.2 * static_cast<double>(A.entries() - A.rows)) {
    add_up_counts(exec, S.starts.span());
    S.group_bits = group_bits;
    return padded;
  }
  S.starts = {exec, Offset{A.rows} + 1};
  for_each_row(exec, A.pass(12, 8),
               ListStrong<true>{.A = A.view(),
                                .options = options,
                                .highest_ratios = highest_ratios,
                                .counts = S.starts.span().from(1)});
  return counts_to_offsets(exec, S.starts.span());
}

}  // namespace

Strength strong_couplings(const DistMatrix& A, const StrengthOptions& options,
                          Span<const float> highest_ratios) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::strength);
  const Csr& local = A.local();
  Strength S{.A = A, .degree = {exec, A.rows()}};
  const Offset room = lay_out(S, options, highest_ratios);
  S.strong = {exec, room};
  S.weights = {exec, room};
  S.excess = {exec, A.rows()};
  for_each_row(exec, local.pass(12, 5),
               ListStrong<false>{local.view(), options, highest_ratios, S.view(), S.degree.span(),
                                 S.strong.span(), S.weights.span(), S.excess.span()});
  const auto sums = for_each_byte(exec, {A.rows(), A.rows()}, SumDegrees{S.degree.view()});
  S.edges = sums[SumDegrees::edges];
  S.has_empty_rows = sums[SumDegrees::empty_rows] > 0;
  if (sums[SumDegrees::full_rows] > 0) {
    for_each_row(exec, {A.rows(), A.rows(), gpu_sizes::warp_lanes},
                 KeepStrongest{local.view(), S.view(), S.strong.span(), S.weights.span()});
  }
  exec.ledger().current().kernel_bytes += 8 * S.edges;
  return S;
}

}  // namespace cairn
