// The step that every interpolation is made of:
//
//   row i of the result = (1 / divisor) sum_j a_ij share_ij (row j of a source).
//
// A rule says which rows to form and gives each coupling's share. What is not shared goes into the
// divisor. Couplings to isolated points are left out altogether.
#pragma once

#include "amg/core/launch.hpp"
#include "amg/sparse/overflow.hpp"
#include "interp/methods.hpp"
#include "interp/truncation.hpp"

namespace cairn {

enum class Divisor {
  lumped,        // -(a_ii + unshared)
  proportional,  // -a_ii shared / (shared + unshared)
  unit_sum       // shared
};

// What rules see of a level.
struct LevelView {
  CsrView A;
  Span<const Index> strong;
  Span<const std::uint8_t> kinds;

  explicit LevelView(const Interpolating& level)
      : A(level.S.A.local().view()), strong(level.S.strong.view()), kinds(level.cf.kinds.view()) {}
};

// Rules override what they need of this.
struct EveryFineRow {
  // Whether row i keeps only the columns of its strong coarse neighbours.
  static constexpr bool restricted = false;

  template <class Team>
  CAIRN_HD bool wants(const Team& /*team*/, const LevelView& level, Index i) const {
    return level.kinds[i] == fine_point;
  }
  CAIRN_HD void finished(Index /*i*/) const {}
};

template <class Rule>
struct CombineRow {
  Rule rule;
  LevelView level;
  Span<const double> norms;
  SlotsView source;
  SlotsWriter result;
  Divisor divisor;
  Truncation truncation;
  Attempt attempt;
  Index capacity;

  enum { diagonal, shared, unshared, weights };
  using Sums = Totals<double, 4>;

  template <class Team>
  CAIRN_HD void admit_coarse_neighbours(const Team& team, Index i, Weights& table) const {
    for (const Offset k : team.share(level.A.row(i))) {
      const Index j = level.strong[k];
      if (j != weak && level.kinds[j] == coarse_point)
        table.add(team, source.slots[source.start(j)].column, 0);
    }
    team.sync();
  }

  // Adds `amount` times row j of the source, and returns the sum of the weights that it used.
  template <class Team>
  CAIRN_HD double add_row(const Team& team, Index j, double amount, Weights& table) const {
    double sum = 0;
    if constexpr (Rule::restricted) {
      source.for_row(j, [&](Index column, double weight) { sum += table.contains(column) ? weight : 0; });
      if (sum <= 0) return 0;
      source.for_row(j, [&](Index column, double weight) {
        if (table.contains(column)) table.add(team, column, static_cast<std::int32_t>(amount * weight / sum));
      });
      return 1;
    } else {
      source.for_row(j, [&](Index column, double weight) {
        table.add(team, column, static_cast<std::int32_t>(amount * weight));
        sum += weight;
      });
      return sum;
    }
  }

  CAIRN_HD double divisor_of(const Sums& sums) const {
    if (divisor == Divisor::unit_sum) return sums[shared];
    const double value = divisor == Divisor::lumped
                             ? -(sums[diagonal] + sums[unshared])
                             : -sums[diagonal] * (sums[shared] / (sums[shared] + sums[unshared]));
    // Far from an M-matrix the formula can change sign or vanish; the row then sums to one.
    return sums[shared] / value > 0 && sums[shared] / value < largest_weight ? value : sums[shared];
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n, std::byte* scratch) const {
    const Index i = attempt.row(n);
    if (!rule.wants(team, level, i)) return;
    Weights table(team, scratch, capacity);
    const double scale = fixed_point_scale(largest_weight * norms[i], 28);
    team.sync();
    if constexpr (Rule::restricted) {
      admit_coarse_neighbours(team, i, table);
      if (table.overflowed()) return attempt.fail(team, i);
    }

    Sums sums;
    for (const Offset k : team.share(level.A.row(i))) {
      const Index j = level.A.col[k];
      const double a = level.A.val[k];
      if (j == i) sums[diagonal] = a;
      if (j == i || level.kinds[j] == isolated_point) continue;
      double share = rule.share(level, i, j, k);
      const double sum = share > 0 ? add_row(team, j, a * share * scale, table) : 0;
      if (sum == 0) share = 0;
      sums[shared] += a * share;
      sums[unshared] += a * (1 - share);
      sums[weights] += a * share * sum;
    }
    team.sync();
    if (table.overflowed()) return attempt.fail(team, i);

    sums = team.merge(sums);
    if (team.leads()) rule.finished(i);
    if (sums[shared] == 0) return;
    const double inverse = 1 / divisor_of(sums);
    truncation.write_row(team, table, inverse / scale, inverse * sums[weights],
                         reinterpret_cast<std::uint64_t*>(scratch + Weights::bytes_for(capacity)), result, i);
  }
};

// The truncation that the options ask for. Rows that are not yet P's own keep more bits.
inline Truncation truncation_for(const InterpolationOptions& options, bool final) {
  return {options.max_weights, options.truncation, options.fp64 ? 0 : (final ? 8 : 20)};
}

// `result` may be `source` if no row that the rule forms is one that it reads. `expected` is the
// number of distinct columns that most rows stay below.
template <class Rule>
void combine(const Interpolating& level, const Rule& rule, const Prolongator& source, Prolongator& result,
             Divisor divisor, const Truncation& truncation, Index expected) {
  const Exec& exec = level.S.A.exec();
  const Csr& A = level.S.A.local();
  const Index first = level.options.first_capacity > 0 ? level.options.first_capacity : expected;
  Work work = A.pass(16, 9 + 2 * source.slots.width() * Offset{sizeof(Slot)});
  work.lanes = larger(lanes_for(A.rows, A.entries() * tune("T_INTERP", 1)),
                      power_of_two(expected / tune("T_ICAP", 12)));
  until_none_overflow(exec, A.rows, [&](const Attempt& attempt) {
    const Index capacity = attempt.capacity(first, source.columns.size());
    const int lanes = attempt.growth == 1 ? work.lanes : (capacity < 1000 ? 32 : 256);
    for_each_row(exec, {attempt.count, work.bytes / A.rows * attempt.count, lanes},
                 Weights::bytes_for(capacity) + truncation.most * Offset{sizeof(std::uint64_t)},
                 CombineRow<Rule>{rule, LevelView(level), level.norms, source.slots.view(),
                                  result.slots.writer(), divisor, truncation, attempt, capacity});
  });
}

struct InjectRow {
  Span<const Index> coarse;
  SlotsWriter P;

  CAIRN_HD void operator()(Index c) const { P.set(P.start(coarse[c]), c, 1); }
};

// Coarse points take their own value, and all other rows are empty.
inline Prolongator injection(const Interpolating& level, int most_entries, Columns columns) {
  const DistMatrix& A = level.S.A;
  Prolongator P{{A.exec(), A.rows(), A.columns().size(), most_entries, level.options.fp64},
                std::move(columns)};
  const Buffer<Index>& coarse = level.cf.coarse;
  for_each(A.exec(), {coarse.size(), 3 * coarse.bytes()}, InjectRow{coarse.view(), P.slots.writer()});
  return P;
}

// The same with the ghosts' rows filled.
inline Prolongator first_source(const Interpolating& level, int most_entries) {
  Prolongator P = injection(level, most_entries, {level.cf.partition, {level.S.A.exec(), 0}});
  fetch_ghost_rows(level.S.A.halo(), P);
  return P;
}

// Forms a new P from all of `source`, whose own rows are complete.
template <class Rule>
Prolongator combine_anew(const Interpolating& level, const Rule& rule, Prolongator& source,
                         const Truncation& truncation) {
  const DistMatrix& A = level.S.A;
  fetch_ghost_rows(A.halo(), source);
  Prolongator P = injection(level, truncation.most, clone(A.exec(), source.columns));
  const auto expected =
      static_cast<Index>(tune("T_EXPECT", 9) +
                         tune("T_EXPECT2", 0.4) * static_cast<double>(A.local().entries()) / (A.rows() + 1));
  combine(level, rule, source, P, Divisor::lumped, truncation, expected);
  return P;
}

}  // namespace cairn
