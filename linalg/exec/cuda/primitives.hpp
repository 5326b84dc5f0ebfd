// The GPU's side of primitives.hpp.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn::with_cub {

// Both need at least one count.
void add_up_counts(const Exec& exec, Span<Offset> offsets);
Offset counts_to_offsets(const Exec& exec, Span<Offset> offsets);
// Both write to the front of `out` and return how many.
Offset select_flagged(const Exec& exec, Span<const std::uint8_t> flags, Span<Index> out);
Offset sort_distinct(const Exec& exec, Span<Global> values, Global largest, Span<Global> out);
template <class Key>
void sort_pairs(const Exec& exec, Buffer<Key>& keys, Buffer<std::uint32_t>& values, Key largest);

}  // namespace cairn::with_cub
