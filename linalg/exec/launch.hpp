// Runs a kernel (see kernel.hpp) wherever an Exec says. A source that launches kernels includes this
// file by name, which tells CMake to compile it with nvcc when there is one.
#pragma once

#include "linalg/exec/checking/launch.hpp"
#include "linalg/exec/host/launch.hpp"

#ifdef __CUDACC__
#include "linalg/exec/cuda/launch.hpp"
#elif CAIRN_CUDA
#error "Include linalg/exec/launch.hpp in the source itself, and run CMake again"
#endif

namespace cairn {

template <class Kernel>
struct WithoutTeam {
  using Sum = SumOf<Kernel>;
  Kernel kernel;

  template <class Team>
  CAIRN_HD void operator()(const Team& /*team*/, Offset i, Sum& sum) const {
    call(kernel, sum, i);
  }
};

// kernel(team, i) for each row i. With `OneLane`, teams have one lane everywhere.
template <bool OneLane = false, class Kernel>
SumOf<Kernel> for_each_row(const Exec& exec, const Work& work, const Kernel& kernel) {
  if (work.count == 0) {
    if (work.landing != nullptr) exec.set_bytes(work.landing, 0, sizeof(SumOf<Kernel>));
    if (work.marks) exec.mark();
    return {};
  }
  exec.ledger().book_kernel(work.bytes);
#ifdef __CUDACC__
  if (exec.backend() == Backend::cuda) return cuda_launch::launch_rows<OneLane>(as_cuda(exec), work, kernel);
#endif
  if (!exec.on_host()) return checking::launch_rows<OneLane>(exec, work, kernel);
  return host_launch::hand_over(work, host_launch::launch_rows(work, kernel));
}

// kernel(i) for each i.
template <class Kernel>
SumOf<Kernel> for_each(const Exec& exec, const Work& work, const Kernel& kernel) {
  return for_each_row<true>(exec, {work.count, work.bytes, 1, work.landing, work.marks},
                            WithoutTeam<Kernel>{kernel});
}

// Only a reducing kernel knows when all of it is done.
template <class Kernel>
struct Marking : Kernel {
  using Sum = Totals<int, 1>;
};

// for_each and then Exec::mark, in one launch.
template <class Kernel>
void for_each_and_mark(const Exec& exec, const Work& work, const Kernel& kernel) {
  for_each(exec, {.count = work.count, .bytes = work.bytes, .marks = true}, Marking<Kernel>{kernel});
}

// kernel(team, i, scratch) for each row i. The scratch memory is the team's own, aligned to 8 bytes.
// On a device it is not initialised, and is shared memory if it fits. On the host it is zero before a
// thread's first row.
template <class Kernel>
void for_each_row(const Exec& exec, const Work& work, Offset scratch_bytes, const Kernel& kernel) {
  if (work.count == 0) return;
  exec.ledger().book_kernel(work.bytes);
  scratch_bytes = (ceil_div(scratch_bytes, 8) | 1) * 8;  // An odd stride spreads teams over the banks.
#ifdef __CUDACC__
  if (exec.backend() == Backend::cuda) {
    return cuda_launch::launch_with_scratch(as_cuda(exec), work, scratch_bytes, kernel);
  }
#endif
  if (exec.on_host()) return host_launch::launch_with_scratch(exec, work, scratch_bytes, kernel);
  checking::launch_with_scratch(exec, work.count, scratch_bytes, kernel);
}

}  // namespace cairn
