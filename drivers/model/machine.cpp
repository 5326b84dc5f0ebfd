#include "drivers/model/machine.hpp"

#include <fmt/core.h>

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

double Machine::staging_seconds(double bytes) const {
  if (!gpu) return 0;
  return gpu_aware_mpi ? gpu->rates.wait_seconds : gpu->copies.seconds(1, 2 * bytes);
}

// Both are the row counts at which two ways to do one product on a coarse level take equally long.
Setting placement_for(const Machine& machine, int ranks) {
  constexpr double bytes_per_row = 500;  // About 40 entries.
  constexpr double neighbours = 26;
  // Launches for packing, for the inner rows and for the border, and the wait in between.
  const SpaceRates& space = machine.main_space();
  const double exchanging = 3 * space.launch_seconds + machine.staging_seconds(0);

  // The host streams the rows more slowly, and saves what the device spends before it starts on them.
  const double saved = (ranks > 1 ? exchanging : space.replay_seconds) - machine.host.launch_seconds;
  const double host_rows = machine.gpu ? std::max(saved, 0.0) * machine.host.bandwidth() / bytes_per_row : 0;

  // A rank that takes over rows streams them, is sent two fp32 values for each in a cycle of four
  // products, and once in about 80 products is sent the row itself.
  const double sent = 8.0 / 4 + bytes_per_row / 80;
  const double taking_per_row = bytes_per_row / space.bandwidth() + machine.network.seconds(0, sent) +
                                machine.staging_seconds(sent) - machine.staging_seconds(0);
  const double talking = exchanging + machine.network.seconds(std::min(neighbours, ranks - 1.0), 0);
  // A level that moves ends with four times rows-per-rank on each rank, so the two lie either side.
  const auto whole = [](double rows) { return fmt::format("{:.0f}", std::min(rows, 1e9)); };
  return {{"host-rows", whole(host_rows)}, {"rows-per-rank", whole(talking / taking_per_row / 2)}};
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
  if (!probe.on_host()) machine.gpu = {probe.rates(), probe.pinned_copies()};
  machine.samples =
      take_samples(world, options.set("device", probe.on_host() ? "cpu" : "gpu"), deadline, progress);
  return machine;
}

}  // namespace cairn::model
