// The CUDA side of launch.hpp.
#pragma once

#include <bit>

#include "linalg/exec/buffer.hpp"
#include "linalg/exec/cuda/exec.hpp"
#include "linalg/exec/cuda/team.hpp"
#include "linalg/exec/kernel.hpp"

namespace cairn::cuda_launch {

inline constexpr int block_threads = 256;
// A block holds its place until its last warp has ended, so kernels that give a team one row have small ones.
inline constexpr int row_block_threads = 128;
inline constexpr int most_block_threads = 1024;

// Blocks on a multiprocessor for which the compiler must leave registers; 0 leaves it free.
template <class Kernel>
constexpr int least_blocks(int threads) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000  // These hold 2048 threads.
  if constexpr (requires { Kernel::most_registers; }) return 65536 / threads / Kernel::most_registers;
#endif
  return 0;
}

// From Hopper on, a kernel's blocks start while the last one's are still running, and wait here.
// A block that has ended counts as having allowed that, so only the last ones say so.
template <class Kernel = void>
__device__ inline void follow_last_kernel() {
#if __CUDA_ARCH__ >= 900
  // Blocks that wait behind a polling kernel could keep the process that it waits for off a shared GPU.
  constexpr bool polls = requires { typename Kernel::Polls; };
  if (!polls && gridDim.x - blockIdx.x <= gpu_sizes::resident_blocks)
    cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

// `Function` must begin with follow_last_kernel().
template <auto Function, class... Arguments>
void start(const CudaExec& exec, Offset blocks, int threads, int shared_bytes,
           const Arguments&... arguments) {
  // Graphs can hold such launches from CUDA 12.3.
  static const bool follows = [] {
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, Function), "a launch");
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "a launch");
    return driver >= 12030 && compiled.ptxVersion >= 90;
  }();
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(blocks),  dim3(threads), static_cast<std::size_t>(shared_bytes),
                                  exec.stream(), &early,        follows ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, Function, arguments...), "a launch");
}

// The host sees all that this thread has seen before it sees the ticket.
__device__ inline void raise(const CudaExec::Signal& signal) {
  if (signal.flag == nullptr) return;
  __threadfence_system();
  *signal.flag = signal.ticket;
}

// The last block to arrive adds up the blocks' totals in a fixed order.
template <int Threads, class Sum>
__device__ void finish_sum(Sum sum, CudaExec::ReductionSpace space) {
  static_assert(sizeof(Sum) <= CudaExec::largest_sum_bytes);
  const BlockTeam<Threads> block(Threads);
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
  if (!block.leads()) return;
  *static_cast<Sum*>(space.result) = sum;
  raise(space.done);
}

template <class Kernel>
inline constexpr int threads_for = reduces<Kernel> ? block_threads : row_block_threads;

// A block adds up each value of its totals with a warp.
template <class Kernel>
inline constexpr int streaming_threads =
    std::extent_v<decltype(SumOf<Kernel>::value)> > row_block_threads / 32 ? block_threads
                                                                           : row_block_threads;

// `OneLane` makes the team's size a constant 1, which removes its shuffles and strides.
template <bool OneLane, class Kernel>
__global__ void __launch_bounds__(threads_for<Kernel>, least_blocks<Kernel>(threads_for<Kernel>))
    over_rows(const Kernel kernel, Offset count, int lane_bits, CudaExec::ReductionSpace space) {
  follow_last_kernel<Kernel>();
  const int shift = OneLane ? 0 : lane_bits;
  const WarpTeam team(1 << shift);
  const Offset first = (Offset{blockIdx.x} * threads_for<Kernel> + threadIdx.x) >> shift;
  SumOf<Kernel> sum;
  if constexpr (reduces<Kernel>) {
    const Offset step = (Offset{gridDim.x} * block_threads) >> shift;
    for (Offset i = first; i < count; i += step) call(kernel, sum, team, i);
    finish_sum<block_threads>(sum, space);
  } else if (first < count) {
    call(kernel, sum, team, first);
  }
}

// Each block adds its totals to what the block of the same number left in an earlier launch.
template <bool OneLane, class Kernel>
__global__ void __launch_bounds__(streaming_threads<Kernel>, least_blocks<Kernel>(streaming_threads<Kernel>))
    stream_rows(const Kernel kernel, Offset first, Offset count, int lane_bits, SumOf<Kernel>* totals) {
  follow_last_kernel();
  constexpr int threads = streaming_threads<Kernel>;
  using Value = std::remove_extent_t<decltype(totals->value)>;
  constexpr int values = std::extent_v<decltype(totals->value)>;
  __shared__ Value of_thread[values][threads];
  const int shift = OneLane ? 0 : lane_bits;
  const Offset i = first + ((blockIdx.x * threads + threadIdx.x) >> shift);
  SumOf<Kernel> sum;
  if (i < count) call(kernel, sum, WarpTeam(1 << shift), i);
#pragma unroll
  for (int n = 0; n < values; ++n) of_thread[n][threadIdx.x] = sum[n];
  __syncthreads();

  // A warp for each value.
#pragma unroll
  for (int round = 0; round < values; round += threads / 32) {
    const int n = round + threadIdx.x / 32;
    if (n >= values) return;
    Value total = 0;
#pragma unroll
    for (int start = 0; start < threads; start += 32) total += of_thread[n][start + threadIdx.x % 32];
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) total += exchange_with_lane(total, ~0U, distance);
    if (threadIdx.x % 32 == 0) totals[blockIdx.x][n] = first > 0 ? totals[blockIdx.x][n] + total : total;
  }
}

// Teams take the short rows, and then whole blocks take the very long ones. Those often lie together, so
// neighbouring rows fall to different blocks.
template <class Kernel>
__global__ void __launch_bounds__(most_block_threads)
    over_uneven_rows(const Kernel kernel, Offset count, int lane_bits, CudaExec::ReductionSpace space) {
  follow_last_kernel();
  const auto is_long = [&](Offset i) { return kernel.entries_of(i) > gpu_sizes::long_row; };
  const Offset threads = Offset{gridDim.x} * most_block_threads;
  SumOf<Kernel> sum;
  for (Offset i = (blockIdx.x * most_block_threads + threadIdx.x) >> lane_bits; i < count;
       i += threads >> lane_bits) {
    if (!is_long(i)) call(kernel, sum, WarpTeam(1 << lane_bits), i);
  }
  const BlockTeam<most_block_threads> block(most_block_threads);
  for (Offset first = blockIdx.x; first < count; first += threads) {
    const auto row_of = [&](int lane) { return first + Offset{lane} * gridDim.x; };
    const bool has_one = row_of(block.lane()) < count && is_long(row_of(block.lane()));
    block.for_lanes_that(has_one, [&](int lane) { call(kernel, sum, block, row_of(lane)); });
  }
  if constexpr (reduces<Kernel>) finish_sum<most_block_threads>(sum, space);
}

template <class Total>
struct MergeTotals {
  using Sum = Total;
  const Total* totals;

  __device__ void operator()(const WarpTeam& /*team*/, Offset block, Sum& sum) const {
    sum.merge(totals[block]);
  }
};

inline int lane_bits_of(const Work& work) { return std::countr_zero(static_cast<unsigned>(work.lanes)); }

template <bool OneLane, class Kernel>
void start_rows(const CudaExec& exec, const Work& work, const Kernel& kernel,
                const CudaExec::ReductionSpace& space) {
  Offset blocks = ceil_div(work.count * work.lanes, threads_for<Kernel>);
  if constexpr (reduces<Kernel>) {
    static const int resident = [] {
      int count = 0;
      check(
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, over_rows<OneLane, Kernel>, block_threads, 0),
          "a launch");
      return count;
    }();
    blocks =
        smaller<Offset>(blocks, smaller(resident * exec.multiprocessors(), CudaExec::most_reducing_blocks));
  }
  start<over_rows<OneLane, Kernel>>(exec, blocks, threads_for<Kernel>, 0, kernel, work.count,
                                    lane_bits_of(work), space);
}

template <bool OneLane, Streaming Kernel>
void start_rows(const CudaExec& exec, const Work& work, const Kernel& kernel,
                const CudaExec::ReductionSpace& space) {
  using Sum = SumOf<Kernel>;
  constexpr int threads = streaming_threads<Kernel>;
  constexpr Offset most_blocks = CudaExec::streamed_bytes / sizeof(Sum);
  const Offset blocks = ceil_div(work.count * work.lanes, threads);
  Sum* totals = static_cast<Sum*>(space.streamed);
  for (Offset done = 0; done < blocks; done += most_blocks) {
    start<stream_rows<OneLane, Kernel>>(exec, smaller(blocks - done, most_blocks), threads, 0, kernel,
                                        done * threads / work.lanes, work.count, lane_bits_of(work), totals);
  }
  start_rows<true>(exec, {smaller(blocks, most_blocks)}, MergeTotals<Sum>{totals}, space);
}

template <bool OneLane, class Kernel>
void start_any_rows(const CudaExec& exec, const Work& work, const Kernel& kernel,
                    const CudaExec::ReductionSpace& space) {
  if (OneLane || exec.longest_row <= gpu_sizes::long_row)
    return start_rows<OneLane>(exec, work, kernel, space);
  if constexpr (KnowsRowLengths<Kernel>) {
    start<over_uneven_rows<Kernel>>(exec, exec.multiprocessors(), most_block_threads, 0, kernel, work.count,
                                    lane_bits_of(work), space);
  } else {
    start_rows<OneLane>(exec, with_lanes_for(exec.longest_row, work), kernel, space);
  }
}

template <bool OneLane, class Kernel>
SumOf<Kernel> launch_rows(const CudaExec& exec, const Work& work, const Kernel& kernel) {
  CudaExec::ReductionSpace space = exec.reduction_space();
  const bool waits = reduces<Kernel> && work.landing == nullptr && !work.marks;
  if (waits) {
    space.done = exec.next_signal();
  } else if (work.marks) {
    space.done = exec.mark_by_kernel();
  } else {
    space.result = work.landing;
  }
  start_any_rows<OneLane>(exec, work, kernel, space);
  SumOf<Kernel> sum;
  if (waits) {
    exec.await_bytes(space.done, sizeof(sum));
    memcpy(&sum, space.result, sizeof(sum));
  }
  return sum;
}

template <class Team, class Kernel>
__global__ void __launch_bounds__(block_threads, least_blocks<Kernel>(block_threads))
    over_rows_in_shared(const Kernel kernel, Offset count, int lanes, int scratch_bytes) {
  follow_last_kernel();
  extern __shared__ __align__(16) std::byte shared[];
  const int lane_bits = lowest_set_bit(lanes);
  const int team = threadIdx.x >> lane_bits;
  const Offset i = Offset{blockIdx.x} * (blockDim.x >> lane_bits) + team;
  if (i < count) kernel(Team(lanes), i, shared + team * scratch_bytes);
}

template <class Kernel>
__global__ void __launch_bounds__(most_block_threads)
    over_rows_in_global(const Kernel kernel, Offset count, std::byte* scratch, Offset scratch_bytes) {
  follow_last_kernel();
  const BlockTeam<most_block_threads> team(blockDim.x);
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
  start<over_rows_in_shared<Team, Kernel>>(exec, ceil_div(work.count, teams), teams * work.lanes, bytes,
                                           kernel, work.count, work.lanes, scratch_bytes);
}

template <class Kernel>
void launch_with_scratch(const CudaExec& exec, const Work& work, Offset scratch_bytes, const Kernel& kernel) {
  const Offset room = exec.shared_bytes_per_block() - 1024;  // Less what BlockTeam declares.
  if (scratch_bytes > room) {
    const Offset most_blocks = larger<Offset>(1, (Offset{64} << 20) / scratch_bytes);
    const Offset blocks = smaller(work.count, most_blocks);
    Buffer<std::byte> scratch(exec, blocks * scratch_bytes);
    const int threads = lanes_to_fill(blocks) > block_threads ? most_block_threads : block_threads;
    start<over_rows_in_global<Kernel>>(exec, blocks, threads, 0, kernel, work.count, scratch.data(),
                                       scratch_bytes);
  } else if (work.lanes > 32) {
    launch_in_shared<BlockTeam<block_threads>>(exec, work, 1, scratch_bytes, kernel);
  } else {
    int teams = 64 / work.lanes;
    while (teams > 1 && teams * scratch_bytes > room / 4) teams /= 2;
    launch_in_shared<WarpTeam>(exec, work, teams, scratch_bytes, kernel);
  }
}

}  // namespace cairn::cuda_launch
