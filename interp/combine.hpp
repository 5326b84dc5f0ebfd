// The step that every interpolation is made of. With w_ij = -a_ij / a_ii over the strong couplings:
//
//   row i of the result = (1 / divisor) sum_j w_ij share_ij (row j of a source).
//
// A rule says which rows to form and gives each coupling's share.
#pragma once

#include <algorithm>

#include "interp/methods.hpp"
#include "interp/truncation.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/overflow.hpp"

namespace cairn {

// In terms of shared = sum_j w_ij share_ij and the row's excess.
enum class Divisor {
  lumped,        // shared + excess: every other coupling is added to the diagonal.
  proportional,  // shared / (1 - excess): the shared couplings are scaled up to stand for all.
  unit_sum       // shared
};

// Rules override what they need of this.
struct EveryFineRow {
  // Whether row i keeps only the columns of its strong coarse neighbours.
  static constexpr bool restricted = false;
  // Distinct columns that nearly every row stays within.
  static constexpr int registers = 24;
  // The same on a level too small to fill a GPU, where more cost nothing. 0 for as many.
  static constexpr int registers_of_small_level = 0;
  Span<const std::uint8_t> kinds;

  CAIRN_HD bool wants(Index i) const { return kinds[i] == fine_point; }
  // Whether may_use, a quick test that j's share can be other than zero, is ever false.
  static constexpr bool selective = false;
  CAIRN_HD static bool may_use(Index /*j*/) { return true; }
  CAIRN_HD static double share(Index /*i*/, Index /*j*/) { return 1; }
  CAIRN_HD void finished(Index /*i*/) const {}
};

template <class Rule>
struct CombineRow {
  Rule rule;
  GraphView S;
  Span<const float> excess;
  EllView source;
  EllWriter result;
  Divisor divisor;
  Truncation truncation;
  PendingRows pending;
  Index capacity;

  // Whether row i is to be formed. In a new result, it first becomes that of an injection.
  CAIRN_HD bool begin(Index i) const {
    if (result.slots.data != source.slots.data)
      result.reset(i, rule.kinds[i] == coarse_point ? source.slots[source.start(i)].column : no_column);
    return rule.wants(i);
  }

  // Adds `amount` times row j of the source, and returns the sum of the weights that it used.
  template <int N>
  CAIRN_HD double add_row(Index j, float amount, RowList<N>& list) const {
    float sum = 0;
    if constexpr (Rule::restricted) {
      source.for_slots(
          j, [&](const Slot& slot, Offset) { sum += list.contains(slot.column) ? slot.weight : 0; });
      if (sum <= 0) return 0;
      source.for_slots(j, [&](const Slot& slot, Offset) {
        if (list.contains(slot.column)) list.add(slot.column, amount * slot.weight / sum);
      });
      return 1;
    } else {
      source.for_slots(j, [&](const Slot& slot, Offset) {
        list.add(slot.column, amount * slot.weight);
        sum += slot.weight;
      });
      if (source.exact.empty()) return sum;
      double exact = 0;
      source.for_row(j, [&](Index, double weight) { exact += weight; });
      return exact;
    }
  }

  // Far from an M-matrix a formula can change sign or vanish; the row then sums to one.
  CAIRN_HD double divisor_of(double shared, double row_excess) const {
    if (divisor == Divisor::unit_sum) return shared;
    const double value = divisor == Divisor::lumped ? shared + row_excess : shared / (1 - row_excess);
    return value < HUGE_VAL && largest_weight * value > shared ? value : shared;
  }

  // A bit for each of a row's couplings from `first` to `last`.
  CAIRN_HD std::uint32_t usable_among(Span<const Index> strong, int first, int last) const {
    std::uint32_t usable = 0;
    CAIRN_NO_UNROLL
    for (int e = first; e < last; e += loads_in_flight) {
      Index columns[loads_in_flight];
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u) columns[u] = strong[smaller(e + u, last - 1) << S.group_bits];
      std::uint32_t bits = 0;
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u) bits |= (rule.may_use(columns[u]) ? 1U : 0U) << u;
      usable |= bits << (e - first);
    }
    return usable & (0xFFFFFFFFU >> (32 - (last - first)));
  }

  template <int K, int N>
  CAIRN_HD void form(Index i, RowList<N>&& list) const {
    const Range<Offset> row = S.row(i);
    const float row_excess = excess[i];
    if constexpr (Rule::restricted) {
      for (const Offset k : row) {
        if (rule.kinds[S.strong[k]] == coarse_point)
          list.add(source.slots[source.start(S.strong[k])].column, 0);
      }
    }

    double shared = 0;
    double sum = 0;
    const auto take = [&](Index j, float weight) {
      const double amount = weight * rule.share(i, j);
      const double used = amount > 0 ? add_row(j, static_cast<float>(amount), list) : 0;
      shared += used != 0 ? amount : 0;
      sum += amount * used;
    };
    const int degree = S.degree[i];
    const Span<const Index> strong = S.strong.from(row.first);
    const Span<const float> weights = S.weights.from(row.first);
    if constexpr (!on_gpu) {
      for (const Offset k : row) prefetch(&S.weights[k]);
    }
    if constexpr (Rule::selective) {
      // Finding the usable couplings first keeps the lanes of a warp in step while they add.
      CAIRN_NO_UNROLL
      for (int first = 0; first < degree; first += 32) {
        CAIRN_NO_UNROLL
        for (std::uint32_t usable = usable_among(strong, first, smaller(degree, first + 32)); usable != 0;
             usable &= usable - 1) {
          const int k = (first + lowest_set_bit(usable)) << S.group_bits;
          take(strong[k], weights[k]);
        }
      }
    } else if (degree > 0) {
      // The next coupling is loaded while this one is taken.
      Slot next{strong[0], weights[0]};
      CAIRN_NO_UNROLL
      for (int e = 1; e <= degree; ++e) {
        const Slot now = next;
        if (e < degree) next = {strong[e << S.group_bits], weights[e << S.group_bits]};
        take(now.column, now.weight);
      }
    }
    if (list.overflowed()) return pending.fail(SerialTeam{}, i);
    if (shared == 0) return;
    rule.finished(i);
    const double unit = 1 / divisor_of(shared, row_excess);
    truncation.write_row<K>(list, unit, sum * unit, result, i);
  }
};

template <class Rule, int Registers>
struct CombineInRegisters : CombineRow<Rule> {
  // The list, and 32 for all else.
  static constexpr int most_registers = 32 + 2 * Registers;

  template <class Team>
  CAIRN_HD void operator()(const Team& /*team*/, Offset n) const {
    const Index i = this->pending.row(n);
    if (this->begin(i)) this->template form<4>(i, RowList<Registers>(nullptr, 0));
  }
};

template <class Rule>
struct CombineInScratch : CombineRow<Rule> {
  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset n, std::byte* scratch) const {
    const Index i = this->pending.row(n);
    if (!team.leads() || !this->begin(i)) return;
    this->template form<32>(i, RowList<0>(reinterpret_cast<Slot*>(scratch), this->capacity));
  }
};

// The truncation that the options ask for. Rows that are not yet P's own keep more bits.
inline Truncation truncation_for(const InterpolationOptions& options, bool final) {
  return {options.max_weights, static_cast<float>(options.truncation), options.fp64 ? 0 : (final ? 8 : 20)};
}

// `result` may be `source` if no row that the rule forms is one that it reads. Any other need not be
// initialised. If `listed` is not empty, the rule wants no other rows.
template <class Rule>
void combine(const Interpolating& level, const Strength& S, const Rule& rule, const Prolongator& source,
             Prolongator& result, Divisor divisor, const Truncation& truncation,
             Span<const Index> listed = {}) {
  const Exec& exec = S.A.exec();
  const Index rows = S.A.rows();
  const Offset bytes = S.pass(8, 6 + Offset{2 * sizeof(Slot)} * source.slots.width()).bytes;
  const Index forced = level.options.first_capacity;
  until_none_overflow(
      exec, listed.empty() ? rows : static_cast<Index>(listed.size), [&](PendingRows pending) {
        if (pending.growth == 1) pending.rows = listed;
        const Index capacity =
            4 * ceil_div(pending.capacity(forced > 0 ? forced : Rule::registers, source.columns.size()), 4);
        const CombineRow<Rule> kernel{
            rule,       S.view(), level.excess, source.slots.view(), result.slots.writer(), divisor,
            truncation, pending,  capacity};
        const Work work{pending.count, bytes / rows * pending.count};
        if (pending.growth > 1 || truncation.most > 4 || forced > 0) {
          for_each_row(exec, work, capacity * Offset{sizeof(Slot)}, CombineInScratch<Rule>{kernel});
        } else if (!exec.on_host() && lanes_to_fill(rows) > 2) {
          constexpr int more = std::max(Rule::registers, Rule::registers_of_small_level);
          for_each_row<true>(exec, work, CombineInRegisters<Rule, more>{kernel});
        } else {
          for_each_row<true>(exec, work, CombineInRegisters<Rule, Rule::registers>{kernel});
        }
      });
}

struct InjectRow {
  Span<const Index> coarse;
  EllWriter P;

  CAIRN_HD void operator()(Index c) const { P.reset(coarse[c], c); }
};

inline Prolongator unset_prolongator(const Interpolating& level, int most_entries, Columns columns) {
  const DistMatrix& A = level.S.A;
  return {{A.exec(), A.rows(), A.columns().size(), most_entries, level.options.fp64}, std::move(columns)};
}

// Coarse points take their own value, those among the ghosts too, and all other rows are empty.
inline Prolongator first_source(const Interpolating& level, int most_entries) {
  const DistMatrix& A = level.S.A;
  Prolongator P = unset_prolongator(level, most_entries, open_numbering(A.exec(), level.cf.partition));
  P.slots.empty_rows();
  const Buffer<Index>& coarse = level.cf.coarse;
  for_each(A.exec(), {coarse.size(), 3 * coarse.bytes()}, InjectRow{coarse.view(), P.slots.writer()});
  fetch_ghost_rows(A.halo(), P, Fetch::lumped_rows);
  return P;
}

// Forms the own rows of a new P from all of `source`, whose own rows are complete.
template <class Rule>
Prolongator combine_anew(const Interpolating& level, const Rule& rule, Prolongator& source,
                         const Truncation& truncation) {
  const DistMatrix& A = level.S.A;
  fetch_ghost_rows(A.halo(), source, Fetch::whole_rows);
  Prolongator P = unset_prolongator(level, truncation.most, clone(A.exec(), source.columns));
  // Until the ghosts' rows are fetched, a change of P's numbering must find nothing in them.
  const Span<Slot> ghosts = P.slots.slots.span().from(P.slots.view().start(A.rows()));
  if (!P.columns.numbers_all) A.exec().set_bytes(ghosts.data, 0xFF, ghosts.bytes());
  combine(level, level.S, rule, source, P, Divisor::lumped, truncation);
  return P;
}

}  // namespace cairn
