// The host's side of primitives.hpp. Each thread takes one run of the input.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn::with_threads {

Offset counts_to_offsets(Span<Offset> offsets);
// Writes to the front of `out`, which is as long as `flags`, and returns how many.
Offset select_flagged(Span<const std::uint8_t> flags, Span<Index> out);
template <class Key>
void sort_pairs(const Exec& exec, Buffer<Key>& keys, Buffer<std::uint32_t>& values, Key largest);

}  // namespace cairn::with_threads
