// The positions of a list, chained by their keys.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn {

struct GroupLink {
  Index next;  // The next position with the same key, or -1.
  bool first;
};

struct GroupsView {
  Span<const Index> keys;
  Span<const GroupLink> links;

  CAIRN_HD bool starts_group(Index position) const { return links[position].first; }
  // visit(k) for this position and each later one with the same key, ascending.
  template <class Visit>
  CAIRN_HD void for_members(Index position, const Visit& visit) const {
    for (Index k = position; k >= 0; k = links[k].next) visit(k);
  }
};

// Keys are from 0 to below `count`. The time grows with the square of a group's size, so groups should be
// small.
Buffer<GroupLink> link_equal(const Exec& exec, Span<const Index> keys, Index count);

}  // namespace cairn
