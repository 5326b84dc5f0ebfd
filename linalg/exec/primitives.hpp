// Scans, selections and sorts: CUB on a GPU, the standard library elsewhere.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn {

// Turns counts in offsets[1..] into offsets, and returns their total.
Offset counts_to_offsets(const Exec& exec, Span<Offset> offsets);

// The positions of the flags that are not zero, ascending.
Buffer<Index> positions_of(const Exec& exec, Span<const std::uint8_t> flags);

// The distinct values, ascending. None may be negative.
Buffer<Global> sorted_distinct(const Exec& exec, Buffer<Global> values);

// Sorts keys, none negative or above `largest`, and returns where each came from. Equal keys keep
// their order. There may be at most 2^32 keys.
Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Index>& keys, Index largest);
Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Global>& keys, Global largest);

}  // namespace cairn
