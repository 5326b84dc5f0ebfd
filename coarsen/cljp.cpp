#include "coarsen/cljp.hpp"

#include "coarsen/neighbours.hpp"
#include "coarsen/pmis.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// The round in which a point became coarse. The given points have round 1.
using RoundNumber = std::uint32_t;
constexpr RoundNumber never = 0;

// Settles the couplings of row i that this round's coarse points account for, and counts the rest
// toward their targets' measures.
struct Settle {
  GraphView S;
  NeighbourView<Global> neighbours;
  ColumnView columns;
  Span<const RoundNumber> coarse_since;
  RoundNumber round;
  Span<std::uint8_t> settled;   // For each entry.
  Span<std::uint8_t> finished;  // For each row: whether all of its couplings are settled.
  Span<std::uint32_t> measure;

  // Some of the row's new coarse neighbours, by their global numbers. A GPU keeps them in registers, so that
  // it reads each other neighbour's list once for all of them.
  struct Batch {
    static constexpr int capacity = 6;
    Global points[capacity] = {-1, -1, -1, -1, -1, -1};

    CAIRN_HD bool empty() const { return points[0] < 0; }
    CAIRN_HD bool full() const { return points[capacity - 1] >= 0; }
    CAIRN_HD void add(Global point) {
      CAIRN_UNROLL
      for (int u = capacity - 1; u > 0; --u) points[u] = points[u - 1];
      points[0] = point;
    }
    CAIRN_HD bool meets(Span<const Global> list) const {
      bool met = false;
      for (Offset first = 0; first < list.size && !met; first += loads_in_flight) {
        CAIRN_UNROLL
        for (int n = 0; n < loads_in_flight; ++n) {
          const Global other = list[smaller(first + n, list.size - 1)];
          CAIRN_UNROLL
          for (const Global point : points) met |= point == other;
        }
      }
      return met;
    }
  };

  CAIRN_HD void settle(Range<Offset> couplings, const Batch& batch) const {
    for (const Offset k : couplings) {
      if (settled[k] != 0) continue;
      const Index j = S.strong[k];
      if (coarse_since[j] == round || batch.meets(neighbours.of(j))) settled[k] = 1;
    }
  }

  // A lane reads and writes only its own share of `settled`.
  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    if (finished[i] != 0 || coarse_since[i] != never) return;
    const Range<Offset> mine = team.share(S.row(i));
    Batch batch;
    for (const Offset via : S.row(i)) {
      const Index c = S.strong[via];
      if (coarse_since[c] != round) continue;
      if (batch.full()) {
        settle(mine, batch);
        batch = {};
      }
      batch.add(columns.global(c));
    }
    if (!batch.empty()) settle(mine, batch);
    bool open = false;
    for (const Offset k : mine) {
      if (settled[k] != 0) continue;
      atomic_add(measure[S.strong[k]], 1);
      open = true;
    }
    open = team.any(open);
    if (team.leads() && !open) finished[i] = 1;
  }
};

// Coarse points are out of the contest, as fine ones are.
struct Rank {
  using Sum = Totals<Offset, 1>;
  Span<const std::uint8_t> degree;
  Span<const RoundNumber> coarse_since;
  Span<const std::uint32_t> measure;
  Global first;
  Span<State> states;

  CAIRN_HD void operator()(Index i, Sum& left) const {
    const bool contends = coarse_since[i] == never && measure[i] > 0 && degree[i] > 0;
    states[i] = contends ? priority(measure[i], first + i) : dropped;
    left[0] += contends ? 1 : 0;
  }
};

struct Promote {
  Span<const State> states;
  Span<const std::uint32_t> lost_in;
  RoundNumber round;
  Span<RoundNumber> coarse_since;

  CAIRN_HD void operator()(Index i) const {
    if (states[i] != dropped && lost_in[i] != round) coarse_since[i] = round;
  }
};

struct Conclude {
  Span<const RoundNumber> coarse_since;
  Span<State> states;

  CAIRN_HD void operator()(Index i) const { states[i] = coarse_since[i] != never ? chosen : dropped; }
};

}  // namespace

Splitting cljp(const Strength& S, Buffer<State> states) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  const Work points{A.rows(), 3 * states.bytes()};
  const Neighbours neighbours = strong_neighbours(S);
  Buffer<std::uint8_t> settled = zeros<std::uint8_t>(exec, S.strong.size());
  Buffer<std::uint8_t> finished = zeros<std::uint8_t>(exec, A.rows());
  Buffer<RoundNumber> coarse_since = zeros<RoundNumber>(exec, states.size());
  Buffer<std::uint32_t> lost_in = zeros<std::uint32_t>(exec, states.size());
  Buffer<std::uint32_t> measure(exec, states.size());
  // A coupling can cost a pass over a list, so long rows get more lanes than other passes over S give them.
  Work settling = S.pass(5, 9);
  settling.lanes = lanes_for(A.rows(), S.edges);

  for (RoundNumber round = 1;; ++round) {
    for_each(exec, points, Promote{states.view(), lost_in.view(), round, coarse_since.span()});
    A.halo().update(coarse_since.span());
    set_zero(exec, measure.span());
    for_each_row(exec, settling,
                 Settle{S.view(), neighbours.view(), A.columns().view(), coarse_since.view(), round,
                        settled.span(), finished.span(), measure.span()});
    A.halo().accumulate(measure.span());
    const Offset left = for_each(
        exec, points,
        Rank{S.degree.view(), coarse_since.view(), measure.view(), A.partition().first(), states.span()})[0];
    if (A.comm().sum(left) == 0) break;
    stamp_losers(S, states.span(), left, round + 1, lost_in.span());
  }
  for_each(exec, points, Conclude{coarse_since.view(), states.span()});
  return make_splitting(S, states.view());
}

}  // namespace cairn
