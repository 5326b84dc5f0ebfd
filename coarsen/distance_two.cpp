#include "coarsen/distance_two.hpp"

#include "amg/core/launch.hpp"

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

template <class Team>
CAIRN_HD State highest_around(const Team& team, const GraphView& S, Index i, Span<const State> values) {
  State highest = values[i];
  S.for_row(team, i, [&](Index j) { highest = larger(highest, values[j]); });
  return team.max(highest);
}

// The highest state within one coupling. Once that is `chosen` or `dropped` it cannot change.
struct Spread {
  GraphView S;
  Span<const State> states;
  Span<State> nearby;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    if (!undecided(nearby[i])) return;
    const State highest = highest_around(team, S, i, states);
    if (team.leads()) nearby[i] = highest;
  }
};

struct Decide {
  using Sum = Totals<Offset, 1>;
  GraphView S;
  Span<const State> nearby;
  Span<State> states;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& left) const {
    const State mine = states[i];
    if (!undecided(mine)) return;

    State highest = nearby[i];
    if (highest != chosen) highest = highest_around(team, S, i, nearby);
    if (!team.leads()) return;
    if (highest == mine) {
      states[i] = chosen;
    } else if (highest == chosen) {
      states[i] = dropped;
    } else {
      ++left[0];
    }
  }
};

}  // namespace

Splitting distance_two_set(const Strength& S) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  Buffer<State> states(exec, A.columns().size());
  Buffer<State> nearby(exec, states.size());
  for_each(exec, {A.rows(), 2 * states.bytes()},
           Start{S.degree.view(), A.partition().first(), states.span(), nearby.span()});
  for (Offset left = A.rows(); A.comm().sum(left) > 0;) {
    Work work = S.pass(4, 5);
    work.bytes = states.bytes() + work.bytes / larger<Offset>(A.rows(), 1) * left;
    A.halo().update(states.span());
    for_each_row(exec, work, Spread{S.view(), states.view(), nearby.span()});
    A.halo().update(nearby.span());
    left = for_each_row(exec, work, Decide{S.view(), nearby.view(), states.span()})[0];
  }
  return make_splitting(S, states.view());
}

}  // namespace cairn
