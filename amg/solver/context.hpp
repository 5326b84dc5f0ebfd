// What one solver works with: its ranks, its ledger, the host and perhaps a device.
#pragma once

#include "amg/solver/config.hpp"
#include "linalg/dist/comm.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {

// Collective. The GPU for this rank, or -1 if the ranks are not to use GPUs: the one that the caller
// already uses, or else the node-local rank modulo the number of GPUs.
int choose_gpu(const Comm& comm, DeviceChoice choice);

struct Context {
  // Collective.
  Context(MPI_Comm ranks, const Config& config, void* stream);

  const Exec& exec(Place place) const { return place == Place::device && device ? *device : *host; }
  // Seconds on this rank's clock, once the device is idle.
  double now() const;

  Ledger ledger;
  Comm comm;
  int gpu = -1;
  std::string card;
  std::vector<std::string> gpu_map;
  std::unique_ptr<Exec> host;
  std::unique_ptr<Exec> device;  // Null when everything runs on the host.
  std::function<void(std::string_view)> progress;
};

}  // namespace cairn
