// Which GPU each rank works on. The library, the benchmarks and the model all ask here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "amg/solver/config.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

struct GpuAssignment {
  int ordinal = -1;  // -1 if the ranks do not use GPUs.
  std::string note;  // Why they do not, if the choice was left open. The same on all ranks.
};

// Collective. A rank keeps the GPU that the caller already uses, or else takes its rank within the node
// modulo the number of GPUs. If any rank has no fit GPU then none uses one, and DeviceChoice::gpu throws.
GpuAssignment assign_gpu(const Comm& comm, DeviceChoice choice);

// Both parts are empty except on rank 0.
struct GpuMap {
  std::vector<std::string> lines;  // Each rank's node, GPU and UUID.
  std::string note;                // Set if ranks share a GPU while another one that they see is idle.
};
// Collective, for ranks that all have a GPU.
GpuMap map_gpus(const Comm& comm, int ordinal);

// The rank within the node, as the launcher tells it before MPI has started.
std::optional<int> launchers_node_rank();

// Makes the GPU that assign_gpu would give this rank the calling thread's, if there is more than one.
void preselect_gpu(int node_rank);

}  // namespace cairn
