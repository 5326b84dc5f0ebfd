#include "linalg/exec/shared_memory.hpp"

#include <map>
#include <mutex>

#include "linalg/exec/cuda/exec.hpp"

namespace cairn::cuda_shared {
namespace {

static_assert(sizeof(cudaIpcMemHandle_t) == sizeof(SharedName));

bool works(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

int current_gpu() {
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "start");
  return ordinal;
}

// CUDA forbids freeing a block that another process still maps, and a solver's end waits for no other rank.
// So blocks are kept for the next solver.
struct IdleBlocks {
  std::mutex mutex;
  std::multimap<std::pair<int, Offset>, std::byte*> blocks;  // By GPU and size.
};

IdleBlocks& idle_blocks() {
  static auto* const idle = new IdleBlocks;  // A solver may outlive static objects.
  return *idle;
}

}  // namespace

Sharing sharing() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, current_gpu()), "start");
  int service = 0;  // The Multi-Process Service. CUDA can be asked for it from 12.3.
#if CUDART_VERSION >= 12030
  works(cudaDeviceGetAttribute(&service, cudaDevAttrMpsEnabled, current_gpu()));
#endif
  return {bits_as<std::array<char, 16>>(properties.uuid), service != 0};
}

SharedBlock make(Offset bytes) {
  IdleBlocks& idle = idle_blocks();
  const std::pair kind{current_gpu(), bytes};
  void* data = nullptr;
  {
    const std::lock_guard lock(idle.mutex);
    if (auto block = idle.blocks.extract(kind)) data = block.mapped();
  }
  if (data == nullptr && !works(cudaMalloc(&data, bytes))) return {};
  const std::shared_ptr<std::byte> block(static_cast<std::byte*>(data), [&idle, kind](std::byte* freed) {
    const std::lock_guard lock(idle.mutex);
    idle.blocks.emplace(kind, freed);
  });
  cudaIpcMemHandle_t handle{};
  if (!works(cudaIpcGetMemHandle(&handle, data))) return {};
  return {block, bits_as<SharedName>(handle)};
}

std::shared_ptr<std::byte> map(const SharedName& name) {
  void* data = nullptr;
  if (!works(cudaIpcOpenMemHandle(&data, bits_as<cudaIpcMemHandle_t>(name), cudaIpcMemLazyEnablePeerAccess)))
    return {};
  return {static_cast<std::byte*>(data), cudaIpcCloseMemHandle};
}

}  // namespace cairn::cuda_shared
