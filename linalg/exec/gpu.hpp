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
GpuInfo gpu_info(int ordinal);
// The calling thread's GPU if the program has already started work on it, else -1.
int gpu_in_use();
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
