// What a kernel needs to talk to another process through memory. It reads and writes that memory as volatile.
#pragma once

#include <atomic>
#include <chrono>

#include "linalg/exec/checking/device.hpp"

namespace cairn {

// Whoever sees a later write of this lane also sees its earlier ones, and what it has seen of others'.
CAIRN_HD void fence_system() {
  CAIRN_ON_GPU(asm volatile("fence.acq_rel.sys;" ::: "memory");)
  CAIRN_ON_HOST(std::atomic_thread_fence(std::memory_order_seq_cst);)
}

// One turn of a polling loop. Returns a time in nanoseconds.
CAIRN_HD std::int64_t poll_clock() {
  std::int64_t now = 0;
  CAIRN_ON_GPU(__nanosleep(40); now = gpu_nanoseconds();)
  CAIRN_ON_HOST(checking::idle();
                now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();)
  return now;
}

}  // namespace cairn
