#include "relax/wavefronts.hpp"

#include <cmath>
#include <numeric>

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/inner_graph.hpp"

namespace cairn {
namespace {

// A row's front is one more than the last front of the earlier rows that it reads or that read it. Its key is
// that plus its subdomain's first position.
struct NumberFronts {
  SubdomainView subdomains;
  PointListView graph;
  Span<Index> keys;
  Span<Index> depths;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset subdomain, std::byte* scratch) const {
    const Range<Index> rows = subdomains.positions(subdomain);
    auto* fronts = reinterpret_cast<Index*>(scratch);
    for (const Index n : team.share(below(rows.size()))) fronts[n] = 0;
    Index depth = 0;
    for (const Index i : rows) {
      const Span<const Index> list = graph[i];
      team.sync();
      Index front = fronts[i - rows.first];
      for (const Offset e : team.share(below(list.size))) {
        if (list[e] < i) front = larger(front, fronts[list[e] - rows.first] + 1);
      }
      front = team.max(front);
      for (const Offset e : team.share(below(list.size))) {
        if (list[e] > i) fronts[list[e] - rows.first] = larger(fronts[list[e] - rows.first], front + 1);
      }
      if (team.leads()) fronts[i - rows.first] = front;
      depth = larger(depth, front + 1);
    }
    team.sync();
    for (const Index i : team.share(rows)) keys[i] = rows.first + fronts[i - rows.first];
    if (team.leads()) depths[subdomain] = depth;
  }
};

struct OrderByFront {
  Span<const Index> order;
  Span<const Index> sorted_keys;
  Span<const std::uint32_t> origins;
  Span<Index> rows;
  Span<Index> place;
  Span<Index> front_starts;

  CAIRN_HD void operator()(Index n) const {
    front_starts[n] = static_cast<Index>(lower_bound(sorted_keys, n));
    if (n == rows.size) return;
    rows[n] = order[origins[n]];
    place[rows[n]] = n;
  }
};

struct MeasureRow {
  CsrView A;
  SubdomainView subdomains;
  Span<Offset> counts;
  Span<double> inverse;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    enum { lower, upper, diagonal, outside };
    const Range<Index> own = subdomains.around(n);
    const Index i = subdomains.order[n];
    Totals<double, 4> row;
    for (const Offset k : team.share(A.row(i))) {
      const Index j = A.col[k];
      const bool inner = subdomains.within(own, j) >= 0;
      row.merge({{inner && j < i ? 1.0 : 0, inner && j > i ? 1.0 : 0, j == i ? A.val[k] : 0,
                  !inner && j < inverse.size ? fabs(A.val[k]) : 0}});
    }
    row = team.merge(row);
    if (!team.leads()) return;
    counts[n] = static_cast<Offset>(row[lower]);
    counts[inverse.size + n] = static_cast<Offset>(row[upper]);
    // For a definite A, sweeps converge if 2 |d_i| > |a_ii| + outside (Baker, Falgout, Kolev and Yang, 2011).
    // This d_i keeps a margin of |a_ii| / 3.
    const double size = fabs(row[diagonal]);
    const double d = copysign(larger(size, 2 * size / 3 + row[outside] / 2), row[diagonal]);
    inverse[n] = 1 / d;
  }
};

struct SplitRow {
  CsrView A;
  SubdomainView subdomains;
  Span<const double> inverse;
  Span<const Offset> ptr;
  Span<InnerColumn> col;
  Span<double> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    const Range<Index> own = subdomains.around(n);
    const Index i = subdomains.order[n];
    const Range<Offset> mine = team.share(A.row(i));
    int lower = 0;
    int upper = 0;
    for (const Offset k : mine) {
      const bool inner = subdomains.within(own, A.col[k]) >= 0;
      lower += inner && A.col[k] < i ? 1 : 0;
      upper += inner && A.col[k] > i ? 1 : 0;
    }
    Offset next_lower = ptr[n] + team.sum_before(lower);
    Offset next_upper = ptr[inverse.size + n] + team.sum_before(upper);
    for (const Offset k : mine) {
      const Index position = subdomains.within(own, A.col[k]);
      if (position < 0 || position == n) continue;
      const Offset at = A.col[k] < i ? next_lower++ : next_upper++;
      col[at] = static_cast<InnerColumn>(position - own.first);
      val[at] = A.val[k] * inverse[n];
    }
  }
};

// Reorders each subdomain by front.
void order_by_front(const Exec& exec, const Csr& A, Subdomains& subdomains, Wavefronts& result) {
  const PointLists graph =
      inner_graph(exec, InnerRows<CsrView>{A.view(), A.col.view(), subdomains.view()}, A.pass(12, 16));
  Buffer<Index> keys(exec, A.rows);
  result.depths = {exec, subdomains.count()};
  for_each_row(exec, {subdomains.count(), graph.bytes() + keys.bytes(), gpu_sizes::warp_lanes},
               subdomains.largest * Offset{sizeof(Index)},
               NumberFronts{subdomains.view(), graph.view(), keys.span(), result.depths.span()});
  const Buffer<std::uint32_t> origins = sort_keys(exec, keys, A.rows);
  Buffer<Index> rows(exec, A.rows);
  result.front_starts = {exec, Offset{A.rows} + 1};
  for_each(exec, {result.front_starts.size(), 6 * rows.bytes()},
           OrderByFront{subdomains.order.view(), keys.view(), origins.view(), rows.span(),
                        subdomains.place.span(), result.front_starts.span()});
  subdomains.order = std::move(rows);
}

}  // namespace

Wavefronts find_wavefronts(const Exec& exec, const Csr& A, Subdomains subdomains) {
  Wavefronts result{.inverse = {exec, A.rows},
                    .ptr = {exec, 2 * Offset{A.rows} + 1},
                    .largest_subdomain = subdomains.largest};
  order_by_front(exec, A, subdomains, result);
  for_each_row(exec, A.pass(16, 28),
               MeasureRow{A.view(), subdomains.view(), result.ptr.span().from(1), result.inverse.span()});
  result.col = {exec, counts_to_offsets(exec, result.ptr.span())};
  result.val = {exec, result.col.size()};
  for_each_row(exec, A.pass(26, 28),
               SplitRow{A.view(), subdomains.view(), result.inverse.view(), result.ptr.view(),
                        result.col.span(), result.val.span()});
  const std::vector<Index> depths = download(result.depths);
  result.fronts = std::accumulate(depths.begin(), depths.end(), Offset{0});
  result.subdomain_starts = std::move(subdomains.starts);
  result.rows = std::move(subdomains.order);
  return result;
}

}  // namespace cairn
