// The sizes of a large GPU, from which launches choose their shapes. They were measured on an H200, and are
// constants so that a result has the same bits on every card.
#pragma once

namespace cairn::gpu_sizes {

inline constexpr int warp_lanes = 32;
// With fewer threads than this, a kernel is bound by latency.
inline constexpr double busy_threads = 1e5;
// About twice the warps that run at once: a warp this far ahead is still to start.
inline constexpr int warps_ahead = 16384;
// No more blocks than this run at once.
inline constexpr int resident_blocks = 4096;
// With more entries than this, one row takes a few lanes longer than a million short rows take the GPU.
inline constexpr int long_row = 2048;
// The lanes that the GPU gets through while one lane waits for one entry of its row.
inline constexpr double lanes_per_entry_wait = 3e4;

}  // namespace cairn::gpu_sizes
