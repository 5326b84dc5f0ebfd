#include "coarsen/distance_two.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

struct Start {
  Span<const std::uint8_t> degree;
  Global first;
  Span<State> states;
  Span<State> nearby;

  CAIRN_HD void operator()(Index i) const {
    states[i] = degree[i] == 0 ? dropped : priority(0, first + i);
    nearby[i] = states[i];
  }
};

// The points that a pass takes: all while the list is empty.
struct Open {
  Span<const Index> list;

  CAIRN_HD Index operator[](Index n) const { return list.empty() ? n : list[n]; }
};

template <class Team>
CAIRN_HD State highest_around(const Team& team, const GraphView& S, Index i, Span<const State> values) {
  State highest = values[i];
  S.for_row(team, i, [&](Index j) { highest = larger(highest, values[j]); });
  return team.max(highest);
}

// The highest state within one coupling. Once that is `chosen` or `dropped` it cannot change.
struct Spread {
  GraphView S;
  Open open;
  Span<const State> states;
  Span<State> nearby;
  bool marks_open;
  Span<std::uint8_t> still_open;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const Index i = open[n];
    State highest = nearby[i];
    if (undecided(highest)) highest = highest_around(team, S, i, states);
    if (!team.leads()) return;
    nearby[i] = highest;
    if (marks_open) still_open[i] = undecided(highest);
  }
};

struct DecideAtDistanceTwo {
  GraphView S;
  Open open;
  Span<const State> nearby;
  Span<State> states;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const Index i = open[n];
    const State mine = states[i];
    State highest = nearby[i];
    if (!undecided(mine)) return;
    if (highest != chosen) highest = highest_around(team, S, i, nearby);
    if (team.leads() && highest == mine) states[i] = chosen;
    if (team.leads() && highest == chosen) states[i] = dropped;
  }
};

struct CountOpen {
  using Sum = Totals<Offset, 1>;
  Span<const Index> list;
  Span<const State> nearby;

  CAIRN_HD void operator()(Index n, Sum& count) const { count[0] += undecided(nearby[list[n]]) ? 1 : 0; }
};

// A list that is too short to keep a GPU busy gains nothing by getting shorter.
bool stays(const Exec& exec, const Buffer<Index>& list) {
  return !exec.on_host() && !list.empty() && lanes_to_fill(list.size()) > 0.5;
}

}  // namespace

// Rounds alternate: one chooses the points that are highest within two couplings, and the next drops
// those that have a chosen one so near. Points with nothing undecided within one coupling leave the list.
Splitting distance_two_set(const Strength& S, int shared_rounds) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  Buffer<State> states(exec, A.columns().size());
  Buffer<State> nearby(exec, states.size());
  Buffer<std::uint8_t> still_open(exec, A.rows());
  for_each(exec, {A.rows(), 2 * states.bytes()},
           Start{S.degree.view(), A.partition().first(), states.span(), nearby.span()});
  Buffer<Index> list;
  Work work = S.pass(4, 9);
  for (int round = 0;; ++round) {
    const bool shared = round < 2 * shared_rounds;
    const bool looks = round > 0 && round % 2 == 0;
    const bool relist = looks && (shared || !stays(exec, list));
    if (shared) A.halo().update(states.span());
    if (round == 2 * shared_rounds) {
      drop_undecided_ghosts(A, states.span());
      drop_undecided_ghosts(A, nearby.span());
    }
    for_each_row(exec, work,
                 Spread{S.view(), {list.view()}, states.view(), nearby.span(), relist, still_open.span()});
    if (relist) {
      list = positions_of(exec, still_open.view());
      if (shared ? !A.comm().any(!list.empty()) : list.empty()) return make_splitting(S, states.view());
      work = S.pass(4, 13, list.size());
    } else if (looks && round % 4 == 0) {
      if (for_each(exec, {list.size(), 2 * list.bytes()}, CountOpen{list.view(), nearby.view()})[0] == 0)
        return make_splitting(S, states.view());
    }
    if (shared) A.halo().update(nearby.span());
    for_each_row(exec, work, DecideAtDistanceTwo{S.view(), {list.view()}, nearby.view(), states.span()});
  }
}

}  // namespace cairn
