// The GPUs that this process sees. Without CUDA there are none.
#pragma once

#include <memory>
#include <string>

#include "linalg/exec/exec.hpp"

namespace cairn {

struct GpuInfo {
  std::string name;
  std::string uuid;
  Offset bytes = 0;
};

int gpu_count();
// Why gpu_count() is 0, such as a driver that is too old.
std::string why_no_gpu();
// Why this build cannot work on that GPU; empty if it can.
std::string why_gpu_is_unfit(int ordinal);
GpuInfo gpu_info(int ordinal);
// The calling thread's GPU if the program has already started work on it, else -1.
int gpu_in_use();
// Makes a GPU the calling thread's from now on, if it can. A later GpuScope reports why it could not.
void try_to_use_gpu(int ordinal);
// The CUDA runtime's version; empty without CUDA.
std::string cuda_version();

// Makes a GPU the calling thread's while it lives. An ordinal of -1 does nothing.
class GpuScope {
 public:
  explicit GpuScope(int ordinal);
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;
  ~GpuScope();  // NOLINT(performance-trivially-destructible): it is trivial only without CUDA.

 private:
  [[maybe_unused]] int outer_ = -1;
};

// Works on the calling thread's GPU, in `stream` or, if that is null, in a stream of its own.
std::unique_ptr<Exec> make_cuda_exec(Ledger& ledger, void* stream = nullptr);

// Nested ranges on the timeline of a profiler (NVTX).
void begin_profiler_range(const char* name);
void end_profiler_range();

}  // namespace cairn
