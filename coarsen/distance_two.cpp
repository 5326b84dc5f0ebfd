#include "coarsen/distance_two.hpp"

#include "linalg/exec/elementwise.hpp"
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

// What the rounds keep for each point.
struct PointStates {
  GraphView S;
  Span<State> states;
  Span<State> nearby;          // The highest state within one coupling. Once decided, it cannot change.
  Span<std::uint8_t> covered;  // Whether a chosen point is known to be within one coupling.
};

struct Spread : PointStates {
  Open open;
  Span<std::uint8_t> still_open;  // May be empty.

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const Index i = open[n];
    State highest = nearby[i];
    if (covered[i] != 0) highest = chosen;
    if (undecided(highest)) highest = highest_around(team, S, i, states);
    if (!team.leads()) return;
    nearby[i] = highest;
    if (highest == chosen) covered[i] = 1;
    if (!still_open.empty()) still_open[i] = undecided(highest);
  }
};

// A neighbour that has the chosen point's priority nearby depends on that point, so it is covered. Where
// strength is not symmetric, others are covered too, and the next Spread finds them.
struct Choose : PointStates {
  Open open;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const Index i = open[n];
    const State mine = states[i];
    if (nearby[i] != mine || !undecided(mine) || highest_around(team, S, i, nearby) != mine) return;
    S.for_row(team, i, [&](Index j) {
      if (nearby[j] == mine) covered[j] = 1;
    });
    if (!team.leads()) return;
    states[i] = chosen;
    covered[i] = 1;
  }
};

struct DropNearChosen : PointStates {
  Open open;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const Index i = open[n];
    int near = covered[i];
    if (!undecided(states[i])) return;
    if (near == 0) S.for_row(team, i, [&](Index j) { near |= covered[j]; });
    if (team.any(near != 0) && team.leads()) states[i] = dropped;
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

// A round chooses the points that are highest within two couplings, and drops those that have a chosen one so
// near. Points with nothing undecided within one coupling leave the list.
Splitting distance_two_set(const Strength& S, int shared_rounds) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  Buffer<State> states(exec, A.columns().size());
  Buffer<State> nearby(exec, states.size());
  Buffer<std::uint8_t> still_open(exec, A.rows());
  for_each(exec, {A.rows(), 2 * states.bytes()},
           Start{S.degree.view(), A.partition().first(), states.span(), nearby.span()});
  Buffer<std::uint8_t> covered = zeros<std::uint8_t>(exec, states.size());
  const PointStates points{S.view(), states.span(), nearby.span(), covered.span()};
  Buffer<Index> list;
  Work work = S.pass(4, 9);
  for (int round = 0;; ++round) {
    const bool shared = round < shared_rounds;
    const bool relist = round > 0 && (shared || !stays(exec, list));
    if (shared) A.halo().update(states.span());
    if (round == shared_rounds) {
      drop_undecided_ghosts(A, states.span());
      drop_undecided_ghosts(A, nearby.span());
    }
    for_each_light_row(exec, work,
                       Spread{points, {list.view()}, still_open.span().first(relist ? A.rows() : 0)});
    if (relist) {
      list = positions_of(exec, still_open.view());
      if (shared ? !A.comm().any(!list.empty()) : list.empty()) return make_splitting(S, states.view());
      work = S.pass(4, 13, list.size());
    } else if (round > 0 && round % 2 == 0) {
      if (for_each(exec, {list.size(), 2 * list.bytes()}, CountOpen{list.view(), nearby.view()})[0] == 0)
        return make_splitting(S, states.view());
    }
    if (shared) A.halo().update(nearby.span());
    for_each_light_row(exec, work, Choose{points, {list.view()}});
    if (shared) {
      const Span<const Index> border = A.halo().shared();
      A.halo().update(states.span());
      for_each_light_row(exec, S.pass(4, 13, border.size), Spread{points, {border}});
      A.halo().update(covered.span());
    }
    for_each_light_row(exec, work, DropNearChosen{points, {list.view()}});
  }
}

}  // namespace cairn
