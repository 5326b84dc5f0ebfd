#include "linalg/exec/primitives.hpp"

#include <algorithm>
#include <optional>

#include "cairn/error.hpp"
#include "linalg/exec/checking/device.hpp"
#include "linalg/exec/cuda/primitives.hpp"
#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/host/primitives.hpp"
#include "linalg/exec/launch.hpp"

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

template <class Key>
void sort_anywhere(const Exec& exec, Buffer<Key>& keys, Buffer<std::uint32_t>& values, Key largest) {
  if (keys.empty()) return;
  dispatch(
      exec, 2 * keys.bytes() + values.bytes(), [&] { with_cub::sort_pairs(exec, keys, values, largest); },
      [&] { with_threads::sort_pairs(exec, keys, values, largest); });
}

template <class Key>
Buffer<std::uint32_t> sort_with_origins(const Exec& exec, Buffer<Key>& keys, Key largest) {
  require_sortable(keys.size());
  Buffer<std::uint32_t> origins = counting_from<std::uint32_t>(exec, 0, keys.size());
  sort_anywhere(exec, keys, origins, largest);
  return origins;
}

}  // namespace

void add_up_counts(const Exec& exec, Span<Offset> offsets) {
  if (offsets.size == 1) return set_zero(exec, offsets);
  dispatch(
      exec, 2 * offsets.bytes(), [&] { with_cub::add_up_counts(exec, offsets); },
      [&] { with_threads::counts_to_offsets(offsets); });
}

Offset counts_to_offsets(const Exec& exec, Span<Offset> offsets) {
  if (offsets.size == 1) {
    set_zero(exec, offsets);
    return 0;
  }
  return dispatch(
      exec, 2 * offsets.bytes(), [&] { return with_cub::counts_to_offsets(exec, offsets); },
      [&] { return with_threads::counts_to_offsets(offsets); });
}

Buffer<Index> positions_of(const Exec& exec, Span<const std::uint8_t> flags) {
  Buffer<Index> positions(exec, flags.size);
  if (flags.empty()) return positions;
  const Offset count = dispatch(
      exec, flags.bytes(), [&] { return with_cub::select_flagged(exec, flags, positions.span()); },
      [&] { return with_threads::select_flagged(flags, positions.span()); });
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
  return sort_with_origins(exec, keys, largest);
}

Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Global>& keys, Global largest) {
  return sort_with_origins(exec, keys, largest);
}

void sort_pairs(const Exec& exec, Buffer<Index>& keys, Buffer<std::uint32_t>& values, Index largest) {
  sort_anywhere(exec, keys, values, largest);
}

void require_sortable(Offset count) {
  if (count > UINT32_MAX)
    throw Error(Fault::bad_input, "one rank would sort more than 2^32 entries; use more ranks");
}

}  // namespace cairn
