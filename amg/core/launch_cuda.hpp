// The CUDA side of launch.hpp.
#pragma once

#include <bit>

#include "amg/core/buffer.hpp"
#include "amg/core/cuda_exec.hpp"
#include "amg/core/kernel.hpp"

namespace cairn::cuda_launch {

inline constexpr int block_threads = 256;

// The last block to arrive adds up the blocks' totals in a fixed order and writes to the host.
template <class Sum>
__device__ void finish_sum(Sum sum, CudaExec::ReductionSpace space) {
  static_assert(sizeof(Sum) <= CudaExec::largest_sum_bytes);
  const BlockTeam block(block_threads);
  Sum* partials = static_cast<Sum*>(space.partials);
  sum = block.merge(sum);
  bool last = false;
  if (block.leads()) {
    partials[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(space.arrivals, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  if (!__syncthreads_or(last)) return;
  sum = Sum{};
  for (const unsigned b : block.share(below(gridDim.x))) sum.merge(partials[b]);
  sum = block.merge(sum);
  if (block.leads()) *static_cast<Sum*>(space.result) = sum;
}

// `Lone` makes the team's size a constant 1, which removes its shuffles and strides.
template <bool Lone, class Kernel>
__global__ void __launch_bounds__(block_threads)
    over_rows(const Kernel kernel, Offset count, int lane_bits, CudaExec::ReductionSpace space) {
  const int shift = Lone ? 0 : lane_bits;
  const WarpTeam team(1 << shift);
  const Offset first = (Offset{blockIdx.x} * block_threads + threadIdx.x) >> shift;
  SumOf<Kernel> sum;
  if constexpr (reduces<Kernel>) {
    const Offset step = (Offset{gridDim.x} * block_threads) >> shift;
    for (Offset i = first; i < count; i += step) call(kernel, sum, team, i);
    finish_sum(sum, space);
  } else if (first < count) {
    call(kernel, sum, team, first);
  }
}

template <bool Lone, class Kernel>
SumOf<Kernel> launch_rows(const CudaExec& exec, const Work& work, const Kernel& kernel) {
  Offset blocks = ceil_div(work.count * work.lanes, block_threads);
  if constexpr (reduces<Kernel>) {
    static const int resident = [] {
      int count = 0;
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, over_rows<Lone, Kernel>, block_threads, 0),
            "a launch");
      return count;
    }();
    blocks =
        smaller<Offset>(blocks, smaller(resident * exec.multiprocessors(), CudaExec::most_reducing_blocks));
  }
  over_rows<Lone><<<blocks, block_threads, 0, exec.stream()>>>(
      kernel, work.count, std::countr_zero(static_cast<unsigned>(work.lanes)), exec.reduction_space());
  check(cudaGetLastError(), "a launch");
  SumOf<Kernel> sum;
  if constexpr (reduces<Kernel>) {
    if (work.meanwhile != nullptr) (*work.meanwhile)();
    exec.wait();
    exec.ledger().current().bytes_to_host += sizeof(sum);
    memcpy(&sum, exec.reduction_space().result, sizeof(sum));
  }
  return sum;
}

template <class Team, class Kernel>
__global__ void __launch_bounds__(block_threads)
    over_rows_in_shared(const Kernel kernel, Offset count, int lanes, int scratch_bytes) {
  extern __shared__ __align__(16) std::byte shared[];
  const int lane_bits = lowest_set_bit(lanes);
  const int team = threadIdx.x >> lane_bits;
  const Offset i = Offset{blockIdx.x} * (blockDim.x >> lane_bits) + team;
  if (i < count) kernel(Team(lanes), i, shared + team * scratch_bytes);
}

template <class Kernel>
__global__ void __launch_bounds__(block_threads)
    over_rows_in_global(const Kernel kernel, Offset count, std::byte* scratch, Offset scratch_bytes) {
  const BlockTeam team(block_threads);
  for (Offset i = blockIdx.x; i < count; i += gridDim.x) {
    kernel(team, i, scratch + blockIdx.x * scratch_bytes);
    team.sync();
  }
}

template <class Team, class Kernel>
void launch_in_shared(const CudaExec& exec, const Work& work, int teams, int scratch_bytes,
                      const Kernel& kernel) {
  const int bytes = teams * scratch_bytes;
  if (bytes > 40 << 10) {
    check(cudaFuncSetAttribute(over_rows_in_shared<Team, Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               bytes),
          "a launch");
  }
  over_rows_in_shared<Team><<<ceil_div(work.count, teams), teams * work.lanes, bytes, exec.stream()>>>(
      kernel, work.count, work.lanes, scratch_bytes);
}

template <class Kernel>
void launch_with_scratch(const CudaExec& exec, const Work& work, Offset scratch_bytes, const Kernel& kernel) {
  const Offset room = exec.shared_bytes_a_block() - 1024;  // Less what BlockTeam declares.
  if (scratch_bytes > room) {
    const Offset most_blocks = larger<Offset>(1, (Offset{64} << 20) / scratch_bytes);
    const Offset blocks = smaller(work.count, most_blocks);
    Buffer<std::byte> scratch(exec, blocks * scratch_bytes);
    over_rows_in_global<<<blocks, block_threads, 0, exec.stream()>>>(kernel, work.count, scratch.data(),
                                                                     scratch_bytes);
  } else if (work.lanes > 32) {
    launch_in_shared<BlockTeam>(exec, work, 1, scratch_bytes, kernel);
  } else {
    int teams = 128 / work.lanes;
    while (teams > 1 && teams * scratch_bytes > room / 4) teams /= 2;
    launch_in_shared<WarpTeam>(exec, work, teams, scratch_bytes, kernel);
  }
  check(cudaGetLastError(), "a launch");
}

}  // namespace cairn::cuda_launch
