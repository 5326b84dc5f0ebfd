#include "drivers/model/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cairn::model {
namespace {

// A 100 Gbit/s network, for want of a second rank to measure with.
constexpr Channel assumed_network{2e-6, 12.5e9};

// Clear of the powers of two and round numbers at which the model is checked and mostly used.
constexpr std::array<Global, 5> sample_sides{34, 50, 80, 110, 160};
constexpr std::array sample_problems{Problem::laplace, Problem::twenty_seven_point, Problem::cloud};

// Every rank solves every sample by itself, so that they compete for memory as they would in a run.
std::vector<Sample> take_samples(const Comm& world, const Options& options, double deadline,
                                 const std::function<void(std::string_view)>& progress) {
  std::vector<Sample> samples;
  std::map<Problem, double> seconds_a_point;
  for (const Global side : sample_sides) {
    for (const Problem problem : sample_problems) {
      const double points = std::pow(side, 3);
      const double start = MPI_Wtime();
      const bool late = world.any(start + points * seconds_a_point[problem] > deadline);
      if (late && side != sample_sides[0]) continue;
      progress(fmt::format("solving {} on {}^3 points", problem_names()[static_cast<int>(problem)], side));
      samples.push_back(take_sample({problem}, side, options, 3));
      seconds_a_point[problem] = (MPI_Wtime() - start) / points;
    }
  }
  return samples;
}

}  // namespace

// The host streams a coarse level's rows more slowly, and saves what the device spends before it starts on
// them: a launch from a graph, or on several ranks a plain launch and the wait before an exchange.
int host_rows_for(const Machine& machine, int ranks) {
  if (!machine.gpu) return 0;
  constexpr double bytes_per_row = 500;  // About 40 entries.
  const SpaceRates& device = machine.gpu->rates;
  const double starting = ranks > 1 ? device.launch_seconds + device.wait_seconds : device.replay_seconds;
  const double saved = starting - machine.host.launch_seconds;
  return static_cast<int>(std::clamp(saved * machine.host.bandwidth() / bytes_per_row, 0.0, 1e9));
}

Machine calibrate(const Comm& world, const std::string& device, double seconds,
                  const std::function<void(std::string_view)>& progress) {
  const double deadline = MPI_Wtime() + seconds;
  Options options;
  options.set("device", device).set("keep-pool", "on");
  const Statistics about = Solver(world.handle(), options).statistics();
  Machine machine{about.card, about.ranks, about.threads, about.gpu_aware_mpi};

  progress("measuring memory and messages");
  machine.host = Probe(world, "cpu").rates();
  machine.network_measured = world.size() > 1;
  machine.network = machine.network_measured ? measure_network(world) : assumed_network;
  const Probe probe(world, device);  // While it lives, this rank's samples stay on this rank's GPU.
  machine.note = probe.note();
  if (!probe.on_host()) machine.gpu = {probe.rates(), probe.copies(Probe::HostMemory::pinned)};
  machine.samples =
      take_samples(world, options.set("device", probe.on_host() ? "cpu" : "gpu"), deadline, progress);
  return machine;
}

}  // namespace cairn::model
