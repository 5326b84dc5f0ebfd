// A machine profile: what `cairn calibrate` measures.
#pragma once

#include <optional>

#include "drivers/model/probes.hpp"
#include "drivers/model/sample.hpp"

namespace cairn::model {

struct Gpu {
  SpaceRates rates;
  Channel copies;  // To or from pinned host memory.
};

struct Machine {
  std::string card;  // Empty without a GPU.
  int ranks = 0;     // That were measured together.
  int threads = 0;
  bool gpu_aware_mpi = false;
  SpaceRates host;
  std::optional<Gpu> gpu;
  Channel network;
  bool network_measured = false;
  std::vector<Sample> samples;  // Solved on the GPU if there is one.
  std::string note;             // Why a GPU could not be used. It is not stored.

  const SpaceRates& main_space() const { return gpu ? gpu->rates : host; }
};

// The option host-rows that suits the machine, for a run on so many ranks.
int host_rows_for(const Machine& machine, int ranks);

// Measures the machine, solving ever larger samples until `seconds` would be passed. Collective.
Machine calibrate(const Comm& world, const std::string& device, double seconds,
                  const std::function<void(std::string_view)>& progress);

}  // namespace cairn::model
