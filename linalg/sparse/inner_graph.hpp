// The couplings that stay inside subdomains, as lists of positions.
#pragma once

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/point_lists.hpp"
#include "linalg/sparse/subdomains.hpp"

namespace cairn {

template <class Rows>
struct InnerRows {
  Rows rows;  // Gives row(i), the range of i's couplings in `columns`.
  Span<const Index> columns;
  SubdomainView subdomains;

  template <class Team, class Visit>
  CAIRN_HD void for_row(const Team& team, Index position, const Visit& visit) const {
    const Range<Index> own = subdomains.around(position);
    for (const Offset k : team.share(rows.row(subdomains.order[position]))) {
      const Index other = subdomains.within(own, columns[k]);
      if (other >= 0 && other != position) visit(other);
    }
  }
};

template <class Rows>
struct CountInner {
  InnerRows<Rows> inner;
  Span<Offset> counts;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index position) const {
    int count = 0;
    inner.for_row(team, position, [&](Index) { ++count; });
    count = team.sum(count);
    if (team.leads()) counts[position] = count;
  }
};

template <class Rows>
struct ListInner {
  InnerRows<Rows> inner;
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
template <class Rows>
PointLists inner_graph(const Exec& exec, const InnerRows<Rows>& inner, const Work& pass) {
  PointLists lists{{exec, pass.count + 1}};
  for_each_row(exec, pass, CountInner<Rows>{inner, lists.ptr.span().from(1)});
  lists.points = {exec, counts_to_offsets(exec, lists.ptr.span())};
  for_each_row(exec, pass, ListInner<Rows>{inner, lists.ptr.view(), lists.points.span()});
  return lists;
}

}  // namespace cairn
