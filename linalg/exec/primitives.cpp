#include "linalg/exec/primitives.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "cairn/error.hpp"
#include "linalg/exec/checking/device.hpp"
#include "linalg/exec/cuda/primitives.hpp"

namespace cairn {
namespace {

// Books one primitive and runs it: `on_gpu` for CUDA, else `on_host` with the memory in reach.
template <class OnGpu, class OnHost>
auto dispatch(const Exec& exec, Offset bytes, [[maybe_unused]] const OnGpu& on_gpu, const OnHost& on_host) {
  exec.ledger().book_kernel(bytes);
#if CAIRN_CUDA
  if (exec.backend() == Backend::cuda) return on_gpu();
#endif
  exec.finish();
  std::optional<checking::Access> access;
  if (!exec.on_host()) access.emplace();
  return on_host();
}

Offset add_up_on_host(Span<Offset> offsets) {
  offsets[0] = 0;
  std::partial_sum(offsets.data, offsets.data + offsets.size, offsets.data);
  return offsets[offsets.size - 1];
}

// A counting sort where the keys are dense, as the columns of a matrix are.
template <class Key>
Buffer<std::uint32_t> sort_on_host(const Exec& exec, Buffer<Key>& keys, Key largest) {
  Buffer<std::uint32_t> origins(exec, keys.size());
  Key* key = keys.data();
  std::uint32_t* origin = origins.data();
  if (largest > keys.size()) {
    std::iota(origin, origin + keys.size(), 0U);
    std::stable_sort(origin, origin + keys.size(), [&](auto a, auto b) { return key[a] < key[b]; });
    std::sort(key, key + keys.size());
    return origins;
  }
  std::vector<std::uint32_t> next(largest + 2);
  for (const Offset i : below(keys.size())) ++next[key[i] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (const Offset i : below(keys.size())) origin[next[key[i]]++] = static_cast<std::uint32_t>(i);
  for (Key k = 0; k <= largest; ++k) std::fill(key + (k > 0 ? next[k - 1] : 0), key + next[k], k);
  return origins;
}

template <class Key>
Buffer<std::uint32_t> sort_anywhere(const Exec& exec, Buffer<Key>& keys, Key largest) {
  if (keys.empty()) return {exec, 0};
  if (keys.size() > UINT32_MAX) {
    throw Error(Fault::bad_input, "one rank would sort more than 2^32 entries; use more ranks");
  }
  return dispatch(
      exec, 2 * keys.bytes() + 4 * keys.size(), [&] { return with_cub::sort_keys(exec, keys, largest); },
      [&] { return sort_on_host(exec, keys, largest); });
}

}  // namespace

void add_up_counts(const Exec& exec, Span<Offset> offsets) {
  if (offsets.size == 1) return set_zero(exec, offsets);
  dispatch(
      exec, 2 * offsets.bytes(), [&] { with_cub::add_up_counts(exec, offsets); },
      [&] { add_up_on_host(offsets); });
}

Offset counts_to_offsets(const Exec& exec, Span<Offset> offsets) {
  if (offsets.size == 1) {
    set_zero(exec, offsets);
    return 0;
  }
  return dispatch(
      exec, 2 * offsets.bytes(), [&] { return with_cub::counts_to_offsets(exec, offsets); },
      [&] { return add_up_on_host(offsets); });
}

Buffer<Index> positions_of(const Exec& exec, Span<const std::uint8_t> flags) {
  Buffer<Index> positions(exec, flags.size);
  if (flags.empty()) return positions;
  const Offset count = dispatch(
      exec, flags.bytes(), [&] { return with_cub::select_flagged(exec, flags, positions.span()); },
      [&] {
        Offset found = 0;
        for (const Offset i : below(flags.size)) {
          positions.data()[found] = static_cast<Index>(i);
          found += flags[i] != 0 ? 1 : 0;
        }
        return found;
      });
  positions.shrink(count);
  return positions;
}

Buffer<Global> sorted_distinct(const Exec& exec, Span<Global> values, Global largest) {
  if (values.empty()) return {exec, 0};
  Buffer<Global> distinct(exec, values.size);
  const Offset count = dispatch(
      exec, 4 * values.bytes(),
      [&] { return with_cub::sort_distinct(exec, values, largest, distinct.span()); },
      [&]() -> Offset {
        std::sort(values.data, values.data + values.size);
        return std::unique_copy(values.data, values.data + values.size, distinct.data()) - distinct.data();
      });
  distinct.shrink(count);
  return distinct;
}

Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Index>& keys, Index largest) {
  return sort_anywhere(exec, keys, largest);
}

Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Global>& keys, Global largest) {
  return sort_anywhere(exec, keys, largest);
}

}  // namespace cairn
