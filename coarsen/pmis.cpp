#include "coarsen/pmis.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct CountDependants {
  GraphView S;
  Span<std::uint32_t> measure;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(S.row(i))) atomic_add(measure[S.strong[k]], 1);
  }
};

struct MeasureToState {
  Span<const std::uint8_t> degree;
  Global first;
  Span<State> states;

  CAIRN_HD void operator()(Index i) const {
    states[i] = states[i] == 0 || degree[i] == 0 ? dropped : priority(states[i], first + i);
  }
};

// Several lanes may stamp one point, all with the same value.
struct StampLosers {
  GraphView S;
  Span<const State> states;
  std::uint32_t round;
  Span<std::uint32_t> lost_in;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const State mine = states[i];
    if (!undecided(mine)) return;
    bool lost = false;
    S.for_row(team, i, [&](Index j) {
      const State theirs = states[j];
      lost |= theirs > mine;
      if (theirs != dropped && theirs < mine) lost_in[j] = round;
    });
    if (lost) lost_in[i] = round;
  }
};

// A neighbour counts as chosen whether or not its own row has run yet.
struct Decide {
  using Sum = Totals<Offset, 1>;
  GraphView S;
  Span<const std::uint32_t> lost_in;
  std::uint32_t round;
  Span<State> states;

  CAIRN_HD bool wins(Index j) const {
    const State state = states[j];
    const bool unbeaten = lost_in[j] != round;
    return state == chosen || (state != dropped && unbeaten);
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& left) const {
    if (!undecided(states[i])) return;
    if (lost_in[i] != round) {
      if (team.leads()) states[i] = chosen;
      return;
    }
    bool covered = false;
    S.for_row(team, i, [&](Index j) { covered |= wins(j); });
    covered = team.any(covered);
    if (team.leads() && covered) states[i] = dropped;
    if (team.leads() && !covered) ++left[0];
  }
};

Work pass_over_undecided(const Strength& S, Span<State> states, Offset left) {
  Work work = S.pass(4, 5);
  work.bytes = states.bytes() + work.bytes / larger<Offset>(S.A.rows(), 1) * left;
  return work;
}

}  // namespace

Buffer<State> pmis_priorities(const Strength& S) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  Buffer<State> states = zeros<State>(exec, A.columns().size());
  for_each_row(exec, S.pass(4, 5), CountDependants{S.view(), states.span()});
  A.halo().accumulate(states.span());
  for_each(exec, {A.rows(), 2 * states.bytes()},
           MeasureToState{S.degree.view(), A.partition().first(), states.span()});
  return states;
}

Work stamp_losers(const Strength& S, Span<State> states, Offset left, std::uint32_t round,
                  Span<std::uint32_t> lost_in) {
  const DistMatrix& A = S.A;
  const Work work = pass_over_undecided(S, states, left);
  A.halo().update(states);
  for_each_row(A.exec(), work, StampLosers{S.view(), states, round, lost_in});
  A.halo().accumulate(lost_in, Merge::largest);
  return work;
}

void pmis_rounds(const Strength& S, Span<State> states, int shared_rounds) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  Buffer<std::uint32_t> lost_in = zeros<std::uint32_t>(exec, states.size);
  Offset left = A.rows();
  std::uint32_t round = 1;
  for (; static_cast<int>(round) <= shared_rounds; ++round) {
    if (round > 1 && A.comm().sum(left) == 0) return;
    const Work work = stamp_losers(S, states, left, round, lost_in.span());
    A.halo().update(lost_in.span());
    left = for_each_row(exec, work, Decide{S.view(), lost_in.view(), round, states})[0];
  }
  drop_undecided_ghosts(A, states);
  for (; left > 0; ++round) {
    const Work work = pass_over_undecided(S, states, left);
    for_each_row(exec, work, StampLosers{S.view(), states, round, lost_in.span()});
    left = for_each_row(exec, work, Decide{S.view(), lost_in.view(), round, states})[0];
  }
}

Splitting pmis(const Strength& S, int shared_rounds) {
  Buffer<State> states = pmis_priorities(S);
  pmis_rounds(S, states.span(), shared_rounds);
  return make_splitting(S, states.view());
}

}  // namespace cairn
