#include "linalg/sparse/point_lists.hpp"

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/row_offsets.hpp"

namespace cairn {
namespace {

struct NameLister {
  Span<const Offset> ptr;
  Span<Index> listers;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    for (const Offset k : team.share(Range<Offset>{ptr[i], ptr[i + 1]})) listers[k] = i;
  }
};

struct GatherLister {
  Span<const std::uint32_t> origins;
  Span<const Index> listers;
  Span<Index> points;

  CAIRN_HD Index load(Offset k) const { return listers[origins[k]]; }
  CAIRN_HD void operator()(Offset k, Index lister) const { points[k] = lister; }
};

}  // namespace

PointLists transposed(const Exec& exec, const PointLists& lists) {
  const Offset edges = lists.points.size();
  PointLists result{{exec, lists.ptr.size()}, clone(exec, lists.points)};
  const Buffer<std::uint32_t> origins = sort_keys(exec, result.points, lists.size());
  for_each(exec, {lists.ptr.size(), lists.bytes()}, FindRowStart{result.points.view(), result.ptr.span()});
  Buffer<Index> listers(exec, edges);
  for_each_row(exec, {lists.size(), lists.bytes(), lanes_for(lists.size(), 4 * edges)},
               NameLister{lists.ptr.view(), listers.span()});
  for_each_element(exec, {edges, 3 * listers.bytes()},
                   GatherLister{origins.view(), listers.view(), result.points.span()});
  return result;
}

}  // namespace cairn
