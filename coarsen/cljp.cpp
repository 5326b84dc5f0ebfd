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

  CAIRN_HD bool depends(Index j, Global point) const {
    const Span<const Global> list = neighbours.of(j);
    for (const Offset k : below(list.size)) {
      if (list[k] == point) return true;
    }
    return false;
  }

  // A lane reads and writes only its own share of `settled`.
  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    if (finished[i] != 0 || coarse_since[i] != never) return;
    const Range<Offset> mine = team.share(S.row(i));
    for (const Offset via : S.row(i)) {
      const Index c = S.strong[via];
      if (coarse_since[c] != round) continue;
      for (const Offset k : mine) {
        const Index j = S.strong[k];
        if (settled[k] == 0 && (j == c || depends(j, columns.global(c)))) settled[k] = 1;
      }
    }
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

  for (RoundNumber round = 1;; ++round) {
    for_each(exec, points, Promote{states.view(), lost_in.view(), round, coarse_since.span()});
    A.halo().update(coarse_since.span());
    set_zero(exec, measure.span());
    for_each_row(exec, S.pass(5, 9),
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
