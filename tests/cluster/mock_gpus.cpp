#include "tests/cluster/mock_gpus.hpp"

#include "linalg/exec/gpu.hpp"

namespace cairn {

using tests::gpus;

int gpu_count() { return static_cast<int>(gpus.uuids.size()); }
std::string why_no_gpu() { return gpus.why_none; }
std::string why_gpu_is_unfit(int /*ordinal*/) { return gpus.why_unfit; }
GpuInfo gpu_info(int ordinal) { return {"Mock", gpus.uuids.at(ordinal), Offset{1} << 30}; }
int gpu_in_use() { return gpus.current; }
void try_to_use_gpu(int ordinal) { gpus.current = ordinal; }
std::string cuda_version() { return "13.0"; }

GpuScope::GpuScope(int ordinal) : outer_(gpus.current) {
  if (ordinal >= 0) gpus.current = ordinal;
}
GpuScope::~GpuScope() {
  if (outer_ >= 0) gpus.current = outer_;
}

std::unique_ptr<Exec> make_cuda_exec(Ledger& ledger, void* /*stream*/) { return make_checking_exec(ledger); }
void begin_profiler_range(const char* /*name*/) {}
void end_profiler_range() {}

}  // namespace cairn
