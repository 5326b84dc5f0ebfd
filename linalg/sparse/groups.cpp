#include "linalg/sparse/groups.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

struct MarkFirst {
  Span<const Index> keys;
  Span<std::uint8_t> first;

  CAIRN_HD void operator()(Offset k) const { first[k] = k == 0 || keys[k - 1] != keys[k]; }
};

}  // namespace

Groups group_equal(const Exec& exec, Buffer<Index> keys, Index largest) {
  Buffer<std::uint32_t> positions = sort_keys(exec, keys, largest);
  Buffer<std::uint8_t> first(exec, keys.size());
  for_each(exec, {keys.size(), keys.bytes()}, MarkFirst{keys.view(), first.span()});
  return {std::move(keys), std::move(positions), positions_of(exec, first.view())};
}

}  // namespace cairn
