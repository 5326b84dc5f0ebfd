#include "linalg/exec/gpu.hpp"

#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>

#include "cairn/error.hpp"
#include "linalg/exec/cuda/exec.hpp"
#include "linalg/exec/cuda/trial_kernel.hpp"

namespace cairn {
namespace {

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

int attribute(cudaDeviceAttr which, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), "start");
  return value;
}

}  // namespace

int gpu_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::string why_no_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver is for CUDA {}, which is too old for this build's CUDA {}",
                       version_text(driver), cuda_version());
  }
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return fmt::format("CUDA says \"{}\"{}", cudaGetErrorString(status),
                     visible != nullptr ? fmt::format(" (CUDA_VISIBLE_DEVICES is \"{}\")", visible) : "");
}

std::string why_gpu_is_unfit(int ordinal) {
  if (attribute(cudaDevAttrMemoryPoolsSupported, ordinal) == 0) {
    return fmt::format("GPU {} has no stream-ordered memory pools, which Cairn needs", ordinal);
  }
  const GpuScope scope(ordinal);
  const cudaError_t status = load_trial_kernel();
  if (status == cudaSuccess) return {};
  cudaGetLastError();
  return fmt::format("GPU {} cannot load this build's kernels (CUDA says \"{}\"); build with CUDAARCHS={}{}",
                     ordinal, cudaGetErrorString(status),
                     attribute(cudaDevAttrComputeCapabilityMajor, ordinal),
                     attribute(cudaDevAttrComputeCapabilityMinor, ordinal));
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

void try_to_use_gpu(int ordinal) {
  if (cudaSetDevice(ordinal) != cudaSuccess) cudaGetLastError();
}

std::string cuda_version() { return version_text(CUDART_VERSION); }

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
