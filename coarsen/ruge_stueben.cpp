#include "coarsen/ruge_stueben.hpp"

#include "coarsen/ruge_stueben_passes.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// What becomes of the points that depend on one outside their subdomain.
enum class Border { left_undecided, coarse_unless_covered };

// The strong couplings that stay inside a subdomain, between positions.
struct InnerRows {
  GraphView S;
  SubdomainView subdomains;

  template <class Team, class Visit>
  CAIRN_HD void for_row(const Team& team, Index position, const Visit& visit) const {
    const Range<Index> own = subdomains.around(position);
    for (const Offset k : team.share(S.row(subdomains.order[position]))) {
      const Index other = subdomains.within(own, S.strong[k]);
      if (other >= 0) visit(other);
    }
  }
};

struct CountInner {
  InnerRows inner;
  Span<Offset> counts;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index position) const {
    int count = 0;
    inner.for_row(team, position, [&](Index) { ++count; });
    count = team.sum(count);
    if (team.leads()) counts[position] = count;
  }
};

struct ListInner {
  InnerRows inner;
  Span<const Offset> ptr;
  Span<Index> points;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index position) const {
    int count = 0;
    if (team.size() > 1) inner.for_row(team, position, [&](Index) { ++count; });
    Offset k = ptr[position] + team.sum_before(count);
    inner.for_row(team, position, [&](Index other) { points[k++] = other; });
  }
};

// A list for each position, in no particular order. `pass` is the work of one pass over the rows.
PointLists inner_graph(const Exec& exec, const InnerRows& inner, const Work& pass) {
  PointLists lists{{exec, pass.count + 1}};
  for_each_row(exec, pass, CountInner{inner, lists.ptr.span().from(1)});
  lists.points = {exec, counts_to_offsets(exec, lists.ptr.span())};
  for_each_row(exec, pass, ListInner{inner, lists.ptr.view(), lists.points.span()});
  return lists;
}

struct MarkIsolated {
  Span<const Index> order;
  Span<const std::uint8_t> degree;
  Span<Mark> marks;

  CAIRN_HD void operator()(Index position) const {
    marks[position] = degree[order[position]] == 0 ? Mark::isolated : Mark::fine;
  }
};

struct MarkToState {
  Span<const Index> order;
  Span<const std::uint8_t> degree;
  PointListView inner;
  Span<const Mark> marks;
  Border border;
  Span<State> states;

  CAIRN_HD void operator()(Index position) const {
    const Span<const Index> list = inner[position];
    bool coarse = marks[position] == Mark::coarse;
    if (list.size < degree[order[position]]) {
      bool covered = false;
      for (const Offset e : below(border == Border::left_undecided ? 0 : list.size))
        covered |= marks[list[e]] == Mark::coarse;
      coarse = border == Border::coarse_unless_covered && (coarse || !covered);
    }
    states[order[position]] = coarse ? chosen : dropped;
  }
};

SubdomainGraph subdomain_graph(const Strength& S, Index subdomain_rows) {
  const Exec& exec = S.A.exec();
  SubdomainGraph graph{find_subdomains(exec, S.A.local(), exec.on_host() ? S.A.rows() : subdomain_rows)};
  const InnerRows inner{S.view(), graph.subdomains.view()};
  graph.dependants = transposed(exec, inner_graph(exec, inner, S.pass(12, 16)));
  graph.S = transposed(exec, graph.dependants);  // Now in order, which the strength graph's lists are not.
  return graph;
}

Buffer<State> split(const Strength& S, Passes passes, Index subdomain_rows, Border border) {
  const Exec& exec = S.A.exec();
  Buffer<State> states = zeros<State>(exec, S.A.columns().size());
  if (S.A.rows() == 0) return states;
  const SubdomainGraph graph = subdomain_graph(S, subdomain_rows);
  const Span<const Index> order = graph.subdomains.order.view();
  Buffer<Mark> marks(exec, order.size);
  for_each(exec, {order.size, 6 * order.size}, MarkIsolated{order, S.degree.view(), marks.span()});
  first_pass(exec, graph, marks.span());
  if (passes == Passes::both) second_pass(exec, graph, marks.span());
  for_each(exec, {order.size, 18 * order.size},
           MarkToState{order, S.degree.view(), graph.S.view(), marks.view(), border, states.span()});
  return states;
}

}  // namespace

Buffer<State> ruge_stueben_interior(const Strength& S, Passes passes, Index subdomain_rows) {
  return split(S, passes, subdomain_rows, Border::left_undecided);
}

Splitting ruge_stueben(const Strength& S, Index subdomain_rows) {
  return make_splitting(S, split(S, Passes::both, subdomain_rows, Border::coarse_unless_covered).view());
}

}  // namespace cairn
