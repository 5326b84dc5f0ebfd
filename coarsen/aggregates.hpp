// Aggregates: disjoint groups of strongly coupled nodes, each of which becomes one coarse node.
//
// The roots are an independent set at distance two (Bell, Dalton and Olson, 2012). A root's neighbours join
// it, and the remaining nodes join the aggregate that they are most strongly tied to. Aggregates cross the
// borders between ranks, and do not depend on them.
#pragma once

#include "coarsen/strength.hpp"

namespace cairn {

inline constexpr Global no_aggregate = -1;

struct Aggregates {
  // For each owned node and each ghost. A node without strong couplings is in none.
  Buffer<Global> of_node;
  Partition partition;  // An aggregate belongs to its root's rank.
};

// Collective.
Aggregates aggregate(const Strength& S);

// The weight of a node's couplings into each aggregate around it.
class Ties {
 public:
  CAIRN_HD Ties(const GraphView& S, Index i, Span<const Global> of_node) {
    for (const Offset k : S.row(i)) {
      const Global aggregate = of_node[S.strong[k]];
      if (aggregate == no_aggregate || S.strong[k] == i) continue;
      int n = 0;
      while (n < count_ && aggregates_[n] != aggregate) ++n;
      if (n == most) continue;
      if (n == count_) {
        aggregates_[count_] = aggregate;
        weights_[count_++] = 0;
      }
      weights_[n] += S.weights[k];
    }
  }

  // Removes and returns the aggregate with the most weight, or no_aggregate if none is left.
  CAIRN_HD Global take_strongest() {
    int best = 0;
    for (int n = 1; n < count_; ++n) {
      const bool wins_tie =
          weights_[n] == weights_[best] && scramble(aggregates_[n]) > scramble(aggregates_[best]);
      if (weights_[n] > weights_[best] || wins_tie) best = n;
    }
    if (count_ == 0) return no_aggregate;
    const Global strongest = aggregates_[best];
    aggregates_[best] = aggregates_[--count_];
    weights_[best] = weights_[count_];
    return strongest;
  }

 private:
  static constexpr int most = 24;  // Further aggregates are not seen.
  Global aggregates_[most];
  float weights_[most];
  int count_ = 0;
};

}  // namespace cairn
