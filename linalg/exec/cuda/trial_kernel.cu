#include "linalg/exec/cuda/trial_kernel.hpp"

namespace cairn {
namespace {

__global__ void do_nothing() {}

}  // namespace

cudaError_t load_trial_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

}  // namespace cairn
