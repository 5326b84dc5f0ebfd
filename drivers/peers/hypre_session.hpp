// hypre's global state.
#pragma once

#include "drivers/peers/resident_system.hpp"

namespace cairn {

// Whether the hypre of this build can run on a GPU.
bool hypre_has_cuda();

// Why the hypre of this build cannot run there on equal terms with Cairn; empty if it can.
const char* hypre_obstacle(const Testbed& testbed);

// Starts hypre on the testbed's device, with an arena for a matrix like A there, and ends it. Only one
// may live at a time.
class HypreSession {
 public:
  HypreSession(const Testbed& testbed, const LocalRows& A);
  HypreSession(const HypreSession&) = delete;
  HypreSession& operator=(const HypreSession&) = delete;
  ~HypreSession();

  void wait() const;
  // Of device memory, on this rank. Zero on the CPU and with unified memory, where it is not known.
  Offset peak_bytes() const;
  void reset_peak() const;

 private:
  bool on_gpu_;
};

}  // namespace cairn
