#include "drivers/peers/hypre_session.hpp"

#include <_hypre_utilities.h>

#include <optional>

#include "linalg/exec/arena.hpp"

#if CAIRN_CUDA && defined(HYPRE_USING_CUDA)
#define CAIRN_HYPRE_CUDA 1
#include <cuda_runtime_api.h>
#else
#define CAIRN_HYPRE_CUDA 0
#endif

namespace cairn {
namespace {

// With unified memory, hypre takes its arrays from cudaMallocManaged or from a pool that it was built with,
// and never from its allocation hooks. An arena would then only take the card's memory from it.
#if defined(HYPRE_USING_UNIFIED_MEMORY)
constexpr bool takes_arena = false;
#else
constexpr bool takes_arena = true;
#endif
#if defined(HYPRE_USING_UMPIRE_UM) || defined(HYPRE_USING_DEVICE_POOL)
constexpr bool pools_unified_memory = true;
#else
constexpr bool pools_unified_memory = false;
#endif

// hypre's allocation hooks take no argument of ours.
std::optional<Arena> arena;

#if CAIRN_HYPRE_CUDA

// Plain cudaMalloc, because a GPU-aware MPI may be handed this memory.
std::shared_ptr<void> device_chunk(Offset bytes) {
  void* data = nullptr;
  if (cudaMalloc(&data, bytes) == cudaSuccess) return {data, cudaFree};
  cudaGetLastError();
  return nullptr;
}

// Given null, hypre aborts the job. A lone rank can be spared that, as nobody waits for it.
template <bool Alone>
void allocate(void** data, std::size_t bytes) {
  *data = arena->allocate(static_cast<Offset>(bytes));
  if (Alone && *data == nullptr) throw Error(Fault::out_of_memory, "out of device memory");
}

void start_on_gpu(const Testbed& testbed, const LocalRows& A) {
  if (takes_arena) {
    arena.emplace(device_chunk, testbed.pool_bytes(A));
    hypre_SetUserDeviceMalloc(testbed.world().size() == 1 ? allocate<true> : allocate<false>);
    hypre_SetUserDeviceMfree([](void* data) { arena->release(data); });
  }
#if HYPRE_RELEASE_NUMBER >= 23100
  HYPRE_DeviceInitialize();
  HYPRE_SetGpuAwareMPI(testbed.gpu_aware_mpi() ? 1 : 0);
#endif
  HYPRE_SetSpGemmUseVendor(0);
}

void wait_for_gpu() {
  if (const cudaError_t status = cudaDeviceSynchronize(); status != cudaSuccess) {
    throw Error(Fault::device, cudaGetErrorString(status));
  }
}

#else

void start_on_gpu(const Testbed& /*testbed*/, const LocalRows& /*A*/) {
  throw Error(Fault::bad_input, "this hypre is built without CUDA");
}
void wait_for_gpu() {}

#endif

}  // namespace

bool hypre_has_cuda() { return CAIRN_HYPRE_CUDA != 0; }

const char* hypre_obstacle(const Testbed& testbed) {
  if (!testbed.on_gpu()) return "";
  if (!hypre_has_cuda()) {
    return "it is built without CUDA; use --device cpu, or configure with a CUDA build as HYPRE_ROOT";
  }
  if (!takes_arena && !pools_unified_memory) {
    return "it is built for unified memory with no pool, so that it would be timed on allocations that Cairn "
           "is "
           "spared; build it without unified memory, or with Umpire's pool for it";
  }
#if HYPRE_RELEASE_NUMBER < 23100
#if defined(HYPRE_WITH_GPU_AWARE_MPI)
  constexpr bool built_gpu_aware = true;
#else
  constexpr bool built_gpu_aware = false;
#endif
  if (testbed.world().size() > 1 && testbed.gpu_aware_mpi() != built_gpu_aware) {
    return built_gpu_aware
               ? "it is built to hand MPI device memory; give --gpu-aware-mpi on, so that both do"
               : "it is built to stage messages on the host; give --gpu-aware-mpi off, so that both do";
  }
#endif
  return "";
}

HypreSession::HypreSession(const Testbed& testbed, const LocalRows& A) : on_gpu_(testbed.on_gpu()) {
  HYPRE_Init();
  HYPRE_ClearAllErrors();
  HYPRE_SetMemoryLocation(on_gpu_ ? HYPRE_MEMORY_DEVICE : HYPRE_MEMORY_HOST);
  HYPRE_SetExecutionPolicy(on_gpu_ ? HYPRE_EXEC_DEVICE : HYPRE_EXEC_HOST);
  if (on_gpu_) start_on_gpu(testbed, A);
}

HypreSession::~HypreSession() {
  HYPRE_Finalize();
  arena.reset();
}

void HypreSession::wait() const {
  if (on_gpu_) wait_for_gpu();
}

Offset HypreSession::peak_bytes() const { return arena ? arena->peak() : 0; }

void HypreSession::reset_peak() const {
  if (arena) arena->reset_peak();
}

}  // namespace cairn
