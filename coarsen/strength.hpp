// Which couplings are strong.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

struct StrengthOptions {
  double threshold = 0.25;
  double max_row_sum = 0.9;  // A row with |sum_j a_ij| above this times |a_ii| has no strong couplings.
  // A row's threshold rises by this times the square of (sum of couplings with the diagonal's sign) / (sum of
  // the others).
  double rise = 0;
  double highest = 0.7;  // It rises no further than this.
};

// A row keeps only this many strong couplings, the strongest, which bounds the work of any one lane.
inline constexpr int most_strong = 255;

// Rows of like length are interleaved in groups, so that lanes that take neighbouring rows read
// neighbouring words. Where that would waste much room, a group is one row.
struct GraphView {
  int group_bits;
  Span<const Offset> starts;  // Of each group.
  Span<const std::uint8_t> degree;
  Span<const Index> strong;
  Span<const float> weights;

  CAIRN_HD int group() const { return 1 << group_bits; }
  CAIRN_HD Offset start(Index i) const { return starts[i >> group_bits] + (i & (group() - 1)); }
  CAIRN_HD Range<Offset> row(Index i) const {
    return {start(i), start(i) + (degree[i] << group_bits), group()};
  }

  // visit(j) for the team's share of row i. It may also be called with i itself.
  template <class Team, class Visit>
  CAIRN_HD void for_row(const Team& team, Index i, const Visit& visit) const {
    const Offset first = start(i);
    const int count = degree[i];
    for (int e = team.lane(); e < count; e += loads_in_flight * team.size()) {
      Index columns[loads_in_flight];
      CAIRN_UNROLL
      for (int u = 0; u < loads_in_flight; ++u) {
        const int next = e + u * team.size();
        columns[u] = next < count ? strong[first + (next << group_bits)] : i;
      }
      CAIRN_UNROLL
      for (const Index j : columns) visit(j);
    }
  }
};

// The graph in which i points to the j that it depends on strongly.
struct Strength {
  DistMatrix A;
  Offset edges = 0;
  bool has_empty_rows = true;  // False only if that is known.
  int group_bits = 0;
  Buffer<Offset> starts;
  Buffer<std::uint8_t> degree;
  Buffer<Index> strong;
  Buffer<float> weights;  // -a_ij / a_ii, which is positive.
  Buffer<float> excess;   // For each row, sum_j a_ij / a_ii.

  GraphView view() const { return {group_bits, starts.view(), degree.view(), strong.view(), weights.view()}; }
  // A pass over all rows, or `count` of them, that moves these bytes for each edge and each row.
  Work pass(Offset bytes_per_edge, Offset bytes_per_row, Offset count = -1) const {
    if (count < 0) count = A.rows();
    const double share = static_cast<double>(count) / larger(A.rows(), 1);
    return {count,
            static_cast<Offset>(share * static_cast<double>(bytes_per_edge * edges)) + bytes_per_row * count,
            power_of_two(2 * lanes_to_fill(count + 1), 1, 8)};
  }
};

// `highest_ratios` is empty, or bounds for each row the ratio of sums by which its threshold rises.
Strength strong_couplings(const DistMatrix& A, const StrengthOptions& options,
                          Span<const float> highest_ratios = {});

}  // namespace cairn
