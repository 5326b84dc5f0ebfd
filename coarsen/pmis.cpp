#include "coarsen/pmis.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// Counting the undecided points takes a wait, which costs more than a round with nothing to do. So it is done
// only from this round on, in every second one. Until then the ledger supposes that they fall by this factor.
constexpr int first_look = 5;
constexpr int usual_fall = 4;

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

void stamp_losers(const Strength& S, Span<State> states, Offset left, std::uint32_t round,
                  Span<std::uint32_t> lost_in) {
  const DistMatrix& A = S.A;
  const Work work = pass_over_undecided(S, states, left);
  A.halo().update(states);
  for_each_row(A.exec(), work, StampLosers{S.view(), states, round, lost_in});
  A.halo().accumulate(lost_in, Merge::largest);
}

void pmis_rounds(const Strength& S, Span<State> states, int shared_rounds) {
  const DistMatrix& A = S.A;
  const Exec& exec = A.exec();
  Buffer<std::uint32_t> lost_in = zeros<std::uint32_t>(exec, states.size);
  Buffer<Decide::Sum> unread(exec, 1);
  Offset left = A.rows();
  for (int round = 1;; ++round) {
    const bool shared = round <= shared_rounds;
    if (round == shared_rounds + 1) drop_undecided_ghosts(A, states);
    const auto stamp = static_cast<std::uint32_t>(round);
    Work work = pass_over_undecided(S, states, left);
    if (shared) {
      stamp_losers(S, states, left, stamp, lost_in.span());
      A.halo().update(lost_in.span());
    } else {
      for_each_row(exec, work, StampLosers{S.view(), states, stamp, lost_in.span()});
    }
    const bool looks = round >= first_look && (round - first_look) % 2 == 0;
    if (!looks) work.landing = unread.data();
    const Offset counted = for_each_row(exec, work, Decide{S.view(), lost_in.view(), stamp, states})[0];
    left = looks ? counted : left / usual_fall;
    if (looks && (shared ? A.comm().sum(left) : left) == 0) return;
  }
}

Splitting pmis(const Strength& S, int shared_rounds) {
  Buffer<State> states = pmis_priorities(S);
  pmis_rounds(S, states.span(), shared_rounds);
  return make_splitting(S, states.view());
}

}  // namespace cairn
