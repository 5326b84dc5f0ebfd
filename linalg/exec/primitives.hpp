// Scans, selections and sorts: CUB on a GPU, OpenMP threads elsewhere.
#pragma once

#include "linalg/exec/buffer.hpp"

namespace cairn {

// Turns counts in offsets[1..] into offsets.
void add_up_counts(const Exec& exec, Span<Offset> offsets);
// The same, and waits for their total.
Offset counts_to_offsets(const Exec& exec, Span<Offset> offsets);

// The positions of the flags that are not zero, ascending.
Buffer<Index> positions_of(const Exec& exec, Span<const std::uint8_t> flags);

// The distinct values, ascending. None may be negative or above `largest`.
// The values are overwritten.
Buffer<Global> sorted_distinct(const Exec& exec, Span<Global> values, Global largest);
inline Buffer<Global> sorted_distinct(const Exec& exec, Buffer<Global> values) {
  return sorted_distinct(exec, values.span(), INT64_MAX);
}

// Sorts keys, none negative or above `largest`, and returns where each came from. Equal keys keep
// their order. There may be at most 2^32 keys.
Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Index>& keys, Index largest);
Buffer<std::uint32_t> sort_keys(const Exec& exec, Buffer<Global>& keys, Global largest);
// The same with a value that moves with each key.
void sort_pairs(const Exec& exec, Buffer<Index>& keys, Buffer<std::uint32_t>& values, Index largest);
// Throws Error if 32 bits cannot number so many.
void require_sortable(Offset count);

}  // namespace cairn
