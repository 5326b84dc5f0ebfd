#include "linalg/sparse/groups.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// Each key has a list of its positions, in the order in which their threads came.
struct Lists {
  Span<const Index> keys;
  Span<Index> heads;
  Span<Index> after;
};

struct EmptyList : Lists {
  CAIRN_HD void operator()(Index k) const { atomic_exchange(heads[keys[k]], -1); }
};

struct JoinList : Lists {
  CAIRN_HD void operator()(Index k) const { after[k] = atomic_exchange(heads[keys[k]], k); }
};

struct LinkInOrder : Lists {
  Span<GroupLink> links;

  CAIRN_HD void operator()(Index k) const {
    GroupLink link{-1, true};
    for (Index other = heads[keys[k]]; other >= 0; other = after[other]) {
      link.first &= other >= k;
      if (other > k && (link.next < 0 || other < link.next)) link.next = other;
    }
    links[k] = link;
  }
};

}  // namespace

Buffer<GroupLink> link_equal(const Exec& exec, Span<const Index> keys, Index count) {
  Buffer<GroupLink> links(exec, keys.size);
  Buffer<Index> heads(exec, keys.empty() ? 0 : count);
  Buffer<Index> after(exec, keys.size);
  const Lists lists{keys, heads.span(), after.span()};
  const Work work{keys.size, 3 * keys.bytes()};
  for_each(exec, work, EmptyList{lists});
  for_each(exec, work, JoinList{lists});
  for_each(exec, work, LinkInOrder{lists, links.span()});
  return links;
}

}  // namespace cairn
