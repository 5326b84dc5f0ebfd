#include <algorithm>

#include "amg/sparse/sliced.hpp"

namespace cairn {
namespace {

template <bool WithTails>
[[gnu::always_inline]] inline void add_steps(const SlicedView& A, const Slice& slice,
                                             const float* __restrict x, const float* __restrict own,
                                             float* __restrict sums) {
  const WordDecoder decoder(slice);
  for (int step = 0; step < slice.length(); ++step) {
    const WordPair* words = &A.words[slice.place(step, 0)];
    const TailPair* tails = WithTails ? &A.tails[slice.place(step, 0)] : nullptr;
    if (slice.wide()) {
#pragma omp simd
      for (int lane = 0; lane < slice_lanes; ++lane) {
        const float a = with_tail(bits_as<float>(words[lane].second), WithTails ? tails[lane].first : 0);
        sums[lane] += a * (x[static_cast<Index>(words[lane].first)] - own[lane]);
      }
      continue;
    }
#pragma omp simd
    for (int lane = 0; lane < slice_lanes; ++lane) {
      const std::uint32_t first = words[lane].first;
      const std::uint32_t second = words[lane].second;
      const float a = with_tail(decoder.value(first), WithTails ? tails[lane].first : 0);
      const float b = with_tail(decoder.value(second), WithTails ? tails[lane].second : 0);
      sums[lane] += a * (x[decoder.column(first)] - own[lane]) + b * (x[decoder.column(second)] - own[lane]);
    }
  }
}

}  // namespace

// One binary serves login and compute nodes, so the instruction set is chosen at load time.
#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
void multiply_slice(const SlicedView& A, Index slice, bool with_tails, const float* x, float* products) {
  const Index first = slice * slice_lanes;
  const int rows = std::min(slice_lanes, A.rows - first);
  const bool square = !A.row_sums.empty();
  alignas(64) float own[slice_lanes] = {};
  alignas(64) float sums[slice_lanes] = {};
  if (square) std::copy_n(x + first, rows, own);

  const Slice header = A.slices[slice];
  if (with_tails) {
    add_steps<true>(A, header, x, own, sums);
  } else {
    add_steps<false>(A, header, x, own, sums);
  }
  for (int r = 0; r < rows; ++r) products[r] = header.scale * sums[r];
  if (!square) return;
  for (int r = 0; r < rows; ++r) products[r] += A.row_sums[first + r] * own[r];
}

}  // namespace cairn
