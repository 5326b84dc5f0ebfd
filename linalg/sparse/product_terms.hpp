// The terms r_ki a_ij of a row of R A, and their fixed-point scale.
#pragma once

#include <cmath>

#include "linalg/sparse/fixed_point.hpp"
#include "linalg/sparse/row_sources.hpp"
#include "linalg/sparse/serial_table.hpp"

namespace cairn {

// The number of R's terms times the largest |r_ki| norms_i.
template <class Team>
CAIRN_HD double term_magnitude(const Team& team, const TransposeView& R, Span<const double> norms,
                               Index row) {
  double largest = 0;
  for (const Offset k : team.share(R.row(row)))
    largest = larger(largest, fabs(R.weight(k)) * norms[R.column(k)]);
  return team.max(largest) * static_cast<double>(R.row(row).size());
}

CAIRN_HD double product_scale(double magnitude) { return fixed_point_scale(largest_weight * magnitude, 63); }

// How many lanes share a row of A.
struct RowSharing {
  int entries = 8;  // Per lane.
  int least_lanes = 1;
};

struct LeftProduct {
  TransposeView R;
  CsrView A;
  int lanes_per_row;  // Of A.

  LeftProduct(const Transpose& of, const Csr& matrix, const EllMatrix& P, RowSharing sharing = {})
      : R(of, P),
        A(matrix.view()),
        lanes_per_row(
            power_of_two(static_cast<double>(matrix.entries()) / (matrix.rows + 1) / sharing.entries,
                         sharing.least_lanes)) {}

  // visit(slot of P, A's entries, this lane's share of their positions) for the terms of R's row.
  template <class Team, class Visit>
  CAIRN_HD void for_terms(const Team& team, Index row, const Visit& visit) const {
    const Range<Offset> terms = R.row(row);
    const int group = smaller(lanes_per_row, team.size());
    const int shift = lowest_set_bit(group);
    CAIRN_NO_UNROLL
    for (const Offset k :
         Range<Offset>{terms.first + (team.lane() >> shift), terms.last, team.size() >> shift}) {
      if constexpr (std::is_same_v<Team, SerialTeam>) expect_after(k);
      const Range<Offset> entries = A.row(R.column(k));
      visit(R.slot[k], entries,
            Range<Index>{team.lane() & (group - 1), static_cast<Index>(entries.size()), group});
    }
  }

  // With `SharesLongRows`, the whole team takes each of A's very long rows.
  template <bool SharesLongRows, class Team, class Sums>
  CAIRN_HD void add_row(const Team& team, Index row, double scale, Sums& table) const {
    const auto add_term = [&](Offset slot, Range<Offset> entries, Range<Index> mine) {
      const double weight = R.P.weight(slot) * scale;
      if constexpr (std::is_same_v<Sums, SerialTable>) {
        table.add_all(mine.last,
                      [=, col = A.col.from(entries.first), val = A.val.from(entries.first)](Offset e) {
                        return SerialTable::Term{col[e], static_cast<std::int64_t>(weight * val[e])};
                      });
      } else {
        // The next entry is loaded while this one is added.
        const auto entry = [&](Index e) {
          return e < mine.last ? RowEntry{A.col[entries.first + e], A.val[entries.first + e]} : RowEntry{};
        };
        RowEntry next = entry(mine.first);
        CAIRN_NO_UNROLL
        for (const Index e : mine) {
          const RowEntry now = next;
          next = entry(e + mine.step);
          table.add(team, now.column, static_cast<std::int64_t>(weight * now.value));
        }
      }
    };
    if constexpr (SharesLongRows) {
      for_terms(team, row, [&](Offset slot, Range<Offset> entries, Range<Index> mine) {
        if (entries.size() <= gpu_sizes::long_row) add_term(slot, entries, mine);
      });
      for_long_terms(team, row, [&](Offset slot, Range<Offset> entries) {
        // One entry more than the table holds is enough to overflow it.
        const auto count = static_cast<Index>(smaller(entries.size(), Offset{table.capacity()} + 1));
        add_term(slot, entries, team.share(below(count)));
      });
    } else {
      for_terms(team, row, add_term);
    }
  }

 private:
  // All lanes call visit(slot of P, A's entries) for each term whose row of A is very long.
  template <class Team, class Visit>
  CAIRN_HD void for_long_terms(const Team& team, Index row, const Visit& visit) const {
    const Range<Offset> terms = R.row(row);
    for (Offset first = terms.first; first < terms.last; first += team.size()) {
      const Offset own = first + team.lane();
      const bool is_long = own < terms.last && A.row(R.column(own)).size() > gpu_sizes::long_row;
      team.for_lanes_that(is_long,
                          [&](int lane) { visit(R.slot[first + lane], A.row(R.column(first + lane))); });
    }
  }

  // A thread goes through R in order, so it asks for the offsets of a far term and the row of a near one.
  CAIRN_HD void expect_after(Offset k) const {
    constexpr Offset ahead = 12;
    if (k + 2 * ahead >= R.ptr[R.ptr.size - 1]) return;
    prefetch(A.ptr.data + R.column(k + 2 * ahead));
    prefetch(R.P.slots.data + R.slot[k + ahead]);
    const Range<Offset> entries = A.row(R.column(k + ahead));
    for (const Offset e : Range<Offset>{entries.first, entries.last + 7, 8}) {
      prefetch(A.col.data + smaller(e, entries.last - 1));
      prefetch(A.val.data + smaller(e, entries.last - 1));
    }
  }
};

}  // namespace cairn
