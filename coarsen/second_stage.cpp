#include "coarsen/second_stage.hpp"

#include "coarsen/neighbours.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/serial_table.hpp"

namespace cairn {
namespace {

template <class Team>
using PointSet = TableOf<Team>;  // Only its columns are used.

// The paths of length one and two from a coarse point to coarse points.
struct Paths {
  GraphView S;
  Span<const Index> coarse;
  NeighbourView<Index> neighbours;  // The coarse ones, in the coarse numbering.
  Index columns;

  // No fewer than the points reached, the point itself included.
  template <class Team>
  CAIRN_HD Index bound(const Team& team, Index c) const {
    Offset paths = 0;
    for (const Offset k : team.share(S.row(coarse[c]))) paths += 1 + neighbours.of(S.strong[k]).size;
    return static_cast<Index>(smaller<Offset>(team.sum(paths) + 1, columns));
  }

  template <class Team>
  CAIRN_HD void find_ends(const Team& team, Index c, PointSet<Team>& set) const {
    team.sync();
    if (team.leads()) set.add(team, c, 0);
    for (const Offset k : team.share(S.row(coarse[c]))) {
      const Span<const Index> beyond = neighbours.of(S.strong[k]);
      for (const Offset n : below(beyond.size)) set.add(team, beyond[n], 0);
    }
    const Span<const Index> direct = neighbours.of(coarse[c]);
    for (const Offset n : team.share(below(direct.size))) set.add(team, direct[n], 0);
    set.close(team);
  }
};

struct LargestBound {
  using Sum = Maximum<Index>;
  Paths paths;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index c, Sum& largest) const {
    largest.merge(Sum{paths.bound(team, c)});
  }
};

struct CountEnds {
  Paths paths;
  Span<Offset> ptr;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index c, std::byte* scratch) const {
    PointSet<Team> set(team, scratch, paths.bound(team, c));
    paths.find_ends(team, c, set);
    if (team.leads()) ptr[c + 1] = set.count();
  }
};

struct WriteEnds {
  Paths paths;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index c, std::byte* scratch) const {
    PointSet<Team> set(team, scratch, paths.bound(team, c));
    paths.find_ends(team, c, set);
    set.sort(team);
    for (const Index n : team.share(below(set.count()))) {
      col[ptr[c] + n] = set.column(n);
      val[ptr[c] + n] = set.column(n) == c ? 1 : -1;
    }
  }
};

struct KeepSurvivors {
  Span<const Index> coarse;
  Span<const std::uint8_t> second_kinds;
  Span<State> states;

  CAIRN_HD void operator()(Index c) const {
    states[coarse[c]] = second_kinds[c] == fine_point ? dropped : chosen;
  }
};

}  // namespace

Strength coarse_point_graph(const Strength& S, const Splitting& first) {
  const Exec& exec = S.A.exec();
  const Index rows = first.partition.count();
  const Neighbours named = strong_neighbours_among(S, first.coarse.view(), first.partition.first());
  Columns columns = covering(exec, first.partition, named.own.col.view(), named.ghost.col.view());
  const Buffer<Index> own = to_local(exec, columns, named.own.col.view());
  const Buffer<Index> ghost = to_local(exec, columns, named.ghost.col.view());
  const Paths paths{S.view(),
                    first.coarse.view(),
                    {named.own.ptr.view(), own.view(), named.ghost.ptr.view(), ghost.view()},
                    columns.size()};

  const Work work{rows, S.strong.bytes() + own.bytes() + named.own.ptr.bytes(), 8};
  const Offset scratch_bytes = table_bytes(exec, for_each_row(exec, work, LargestBound{paths}).value);
  Csr pattern{rows, columns.size(), {exec, Offset{rows} + 1}};
  for_each_row(exec, work, scratch_bytes, CountEnds{paths, pattern.ptr.span()});
  pattern.col = {exec, counts_to_offsets(exec, pattern.ptr.span())};
  pattern.val = {exec, pattern.entries()};
  for_each_row(exec, work, scratch_bytes,
               WriteEnds{paths, pattern.ptr.view(), pattern.col.span(), pattern.val.span()});
  return strong_couplings({exec, std::move(pattern), std::move(columns)}, {0, 1});
}

Splitting thin_out(const Strength& S, const Splitting& first, const Splitting& second) {
  const Exec& exec = S.A.exec();
  Buffer<State> states = zeros<State>(exec, S.A.rows());
  for_each(exec, {first.coarse.size(), 9 * first.coarse.size()},
           KeepSurvivors{first.coarse.view(), second.kinds.view(), states.span()});
  return make_splitting(S, states.view());
}

}  // namespace cairn
