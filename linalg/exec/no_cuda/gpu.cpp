// A build without CUDA sees no GPU.
#include "linalg/exec/gpu.hpp"

#include "cairn/error.hpp"

namespace cairn {

int gpu_count() { return 0; }
std::string why_no_gpu() { return "this build has no CUDA"; }
std::string why_gpu_is_unfit(int /*ordinal*/) { return why_no_gpu(); }
GpuInfo gpu_info(int /*ordinal*/) { return {}; }
int gpu_in_use() { return -1; }
void try_to_use_gpu(int /*ordinal*/) {}
std::string cuda_version() { return {}; }
GpuScope::GpuScope(int /*ordinal*/) {}
GpuScope::~GpuScope() = default;

std::unique_ptr<Exec> make_cuda_exec(Ledger& /*ledger*/, void* /*stream*/) {
  throw Error(Fault::bad_input, "this build of Cairn has no CUDA back end");
}

void begin_profiler_range(const char* /*name*/) {}
void end_profiler_range() {}

}  // namespace cairn
