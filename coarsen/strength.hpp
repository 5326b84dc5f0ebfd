// Which couplings are strong.
#pragma once

#include "amg/dist/dist_matrix.hpp"

namespace cairn {

struct StrengthOptions {
  double threshold = 0.25;
  double max_row_sum = 0.9;  // A row with |sum_j a_ij| above this times |a_ii| has no strong couplings.
};

// A row's strong couplings beyond this many count as weak, which bounds the work of any one lane.
inline constexpr int most_strong = 255;

// Rows are interleaved in groups, so that lanes that take neighbouring rows read neighbouring words.
struct GraphView {
  static constexpr int group = 32;
  Span<const Offset> starts;  // Of each group.
  Span<const std::uint8_t> degree;
  Span<const Index> strong;
  Span<const float> weights;

  CAIRN_HD Offset start(Index i) const { return starts[i >> 5] + (i & (group - 1)); }
  CAIRN_HD Range<Offset> row(Index i) const {
    return {start(i), start(i) + Offset{degree[i]} * group, group};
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
        columns[u] = next < count ? strong[first + Offset{next} * group] : i;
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
  Buffer<Offset> starts;
  Buffer<std::uint8_t> degree;
  Buffer<Index> strong;
  Buffer<float> weights;  // -a_ij / a_ii, which is positive.
  Buffer<float> excess;   // For each row, sum_j a_ij / a_ii.

  GraphView view() const { return {starts.view(), degree.view(), strong.view(), weights.view()}; }
  // A pass over the rows that moves these bytes for each edge and each row.
  Work pass(Offset bytes_an_edge, Offset bytes_a_row) const {
    const double fill_the_gpu = 2e5 / (A.rows() + 1.0);
    return {A.rows(), bytes_an_edge * edges + bytes_a_row * A.rows(), power_of_two(fill_the_gpu, 1, 8)};
  }
};

Strength strong_couplings(const DistMatrix& A, const StrengthOptions& options);

}  // namespace cairn
