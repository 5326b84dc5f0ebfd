// The OpenMP side of launch.hpp.
#pragma once

#include <omp.h>

#include <array>

#include "linalg/exec/buffer.hpp"
#include "linalg/exec/kernel.hpp"

namespace cairn::host_launch {

// Calls body(first, last, sum) on pieces that depend on `count` alone, so that the total does not
// depend on the number of threads.
template <class Sum, class Body>
Sum in_pieces(Offset count, Offset grain, const Body& body) {
  constexpr Offset most_pieces = 256;
  const Offset pieces = smaller(ceil_div(count, grain), most_pieces);
  std::array<Sum, most_pieces> sums;
#pragma omp parallel for schedule(static) if (pieces > 1)
  for (Offset piece = 0; piece < pieces; ++piece) {
    Sum sum;
    body(count * piece / pieces, count * (piece + 1) / pieces, sum);
    sums[piece] = sum;
  }
  for (Offset piece = 1; piece < pieces; ++piece) sums[0].merge(sums[piece]);
  return sums[0];
}

// Returns a launch's total, or leaves it where the launch is to.
template <class Sum>
Sum hand_over(const Work& work, const Sum& total) {
  if (work.landing == nullptr) return total;
  *static_cast<Sum*>(work.landing) = total;
  return {};
}

template <class Kernel>
SumOf<Kernel> launch_rows(const Work& work, const Kernel& kernel) {
  using Sum = SumOf<Kernel>;
  return in_pieces<Sum>(work.count, 2048 / work.lanes, [&](Offset first, Offset last, Sum& sum) {
    const Kernel own = kernel;  // A local copy cannot alias what the kernel writes.
    for (Offset i = first; i < last; ++i) call(own, sum, SerialTeam{}, i);
  });
}

template <class Kernel>
void launch_with_scratch(const Exec& exec, const Work& work, Offset scratch_bytes, const Kernel& kernel) {
  const Offset stride = ceil_div(scratch_bytes, 128) * 128;
  const int threads = static_cast<int>(smaller<Offset>(omp_get_max_threads(), ceil_div(work.count, 64)));
  Buffer<std::byte> scratch(exec, threads * stride);
#pragma omp parallel num_threads(threads)
  {
    const Kernel own = kernel;
    std::byte* mine = scratch.data() + omp_get_thread_num() * stride;
    std::memset(mine, 0, scratch_bytes);
#pragma omp for schedule(static)
    for (Offset i = 0; i < work.count; ++i) own(SerialTeam{}, i, mine);
  }
}

}  // namespace cairn::host_launch
