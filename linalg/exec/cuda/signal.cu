// The kernel by which the host learns that the stream has reached a point.
#include "linalg/exec/cuda/launch.hpp"

namespace cairn {
namespace {

__global__ void copy_then_signal(std::byte* to, const std::byte* from, int bytes, CudaExec::Signal signal) {
  cuda_launch::follow_last_kernel();
  for (int k = threadIdx.x; k < bytes; k += blockDim.x) to[k] = from[k];
  __syncthreads();
  if (threadIdx.x == 0) cuda_launch::raise(signal);
}

}  // namespace

void copy_and_signal(const CudaExec& exec, void* to, const void* from, int bytes,
                     const CudaExec::Signal& signal) {
  cuda_launch::start<copy_then_signal>(exec, 1, bytes > 32 ? 256 : 32, 0, static_cast<std::byte*>(to),
                                       static_cast<const std::byte*>(from), bytes, signal);
}

}  // namespace cairn
