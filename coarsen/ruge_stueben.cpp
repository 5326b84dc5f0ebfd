#include "coarsen/ruge_stueben.hpp"

#include "coarsen/ruge_stueben_passes.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/inner_graph.hpp"

namespace cairn {
namespace {

// What becomes of the points that depend on one outside their subdomain.
enum class Border { left_undecided, coarse_unless_covered };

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
  const InnerRows<GraphView> inner{S.view(), S.strong.view(), graph.subdomains.view()};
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
