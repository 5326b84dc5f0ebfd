#include "linalg/exec/gpu.hpp"

#include <cuda.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include "cairn/error.hpp"
#include "linalg/exec/cuda/exec.hpp"

namespace cairn {

int gpu_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();  // No driver or no card.
  return 0;
}

GpuInfo gpu_info(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "start");
  const auto* uuid = reinterpret_cast<const unsigned char*>(properties.uuid.bytes);
  return {properties.name, fmt::format("{:02x}", fmt::join(uuid, uuid + sizeof(properties.uuid), "")),
          static_cast<Offset>(properties.totalGlobalMem)};
}

// The runtime answers "device 0" for a thread that has chosen none; only the driver tells them apart.
int gpu_in_use() {
  if (gpu_count() == 0) return -1;
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &function, 12000, cudaEnableDefault), "start");
#else
  check(cudaGetDriverEntryPoint("cuCtxGetCurrent", &function, cudaEnableDefault), "start");
#endif
  CUcontext context = nullptr;
  reinterpret_cast<CUresult (*)(CUcontext*)>(function)(&context);
  int ordinal = -1;
  if (context != nullptr) check(cudaGetDevice(&ordinal), "start");
  return ordinal;
}

std::string cuda_version() { return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }

GpuScope::GpuScope(int ordinal) {
  if (ordinal < 0) return;
  outer_ = gpu_in_use();
  if (const cudaError_t status = cudaSetDevice(ordinal); status != cudaSuccess) {
    throw Error(Fault::device, fmt::format("cannot use GPU {}: {}", ordinal, cudaGetErrorString(status)));
  }
}

GpuScope::~GpuScope() {
  if (outer_ >= 0) cudaSetDevice(outer_);
}

std::unique_ptr<Exec> make_cuda_exec(Ledger& ledger, void* stream) {
  return std::make_unique<CudaExec>(ledger, static_cast<cudaStream_t>(stream));
}

void begin_profiler_range(const char* name) { nvtxRangePushA(name); }
void end_profiler_range() { nvtxRangePop(); }

}  // namespace cairn
