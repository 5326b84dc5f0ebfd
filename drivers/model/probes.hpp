// Small measurements of memory, launches, copies and messages.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "amg/solver/gpu_choice.hpp"
#include "linalg/dist/comm.hpp"
#include "linalg/exec/exec.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn::model {

struct Bandwidth {
  double bytes = 0;  // Read and written by one kernel.
  double bytes_per_second = 0;
};

// One rank's view of the host or of a GPU, while all ranks work.
struct SpaceRates {
  std::vector<Bandwidth> bandwidths;  // By ascending size; the last is beyond the caches.
  double launch_seconds = 0;          // Of one in a queue of tiny kernels.
  double replay_seconds = 0;          // The same from a recorded graph.
  double wait_seconds = 0;            // What waiting for a kernel adds.
  double capacity_bytes = 0;

  double bandwidth() const { return bandwidths.back().bytes_per_second; }
};

// A transfer takes latency + bytes / bandwidth.
struct Channel {
  double latency_seconds = 0;
  double bytes_per_second = 0;

  double seconds(double transfers, double bytes) const {
    return transfers * latency_seconds + bytes / bytes_per_second;
  }
};

// The memory space that a solver with this value of `device` works in on this rank. Every call is
// collective, and gives the slowest rank's figures.
class Probe {
 public:
  Probe(const Comm& comm, const std::string& device);

  bool on_host() const { return exec_->on_host(); }
  // Why a GPU could not be used; empty otherwise.
  const std::string& note() const { return assigned_.note; }
  SpaceRates rates() const;
  // Between the device and the host. Halos travel through pinned memory.
  enum class HostMemory { ordinary, pinned };
  Channel copies(HostMemory kind) const;

 private:
  Offset largest_size() const;

  const Comm& comm_;
  GpuAssignment assigned_;
  GpuScope gpu_;
  Ledger ledger_;
  std::unique_ptr<Exec> exec_;
};

// Between the first rank and the last, of which there must be two. Collective.
Channel measure_network(const Comm& comm);

}  // namespace cairn::model
