// The positions of a list, grouped by their keys.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn {

struct GroupsView {
  Span<const Index> keys;  // Ascending.
  Span<const std::uint32_t> positions;
  Span<const Index> starts;

  CAIRN_HD Index key(Index group) const { return keys[starts[group]]; }
  // Indices into `positions`, which ascend within a group.
  CAIRN_HD Range<Index> members(Index group) const {
    return {starts[group], group + 1 < starts.size ? starts[group + 1] : static_cast<Index>(keys.size)};
  }
};

// There is a group for each key that occurs.
struct Groups {
  Buffer<Index> keys;
  Buffer<std::uint32_t> positions;
  Buffer<Index> starts;

  Index size() const { return static_cast<Index>(starts.size()); }
  GroupsView view() const { return {keys.view(), positions.view(), starts.view()}; }
};

// No key is negative or above `largest`.
Groups group_equal(const Exec& exec, Buffer<Index> keys, Index largest);

}  // namespace cairn
