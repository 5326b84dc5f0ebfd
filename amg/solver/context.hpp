// What one solver works with: its ranks, its ledger, the host and perhaps a device.
#pragma once

#include "amg/solver/config.hpp"
#include "linalg/dist/comm.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {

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
  std::vector<std::string> notes;  // On the choice of GPU and transport.
  std::unique_ptr<Exec> host;
  std::unique_ptr<Exec> device;  // Null when everything runs on the host.
  std::function<void(std::string_view)> progress;
};

}  // namespace cairn
