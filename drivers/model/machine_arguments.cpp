#include "drivers/model/machine_arguments.hpp"

#include <fmt/format.h>

#include <cmath>

#include "drivers/model/json_files.hpp"
#include "linalg/exec/require.hpp"

namespace cairn::model {

void MachineArguments::add_to(Command& command) {
  command.arguments.insert(
      command.arguments.begin(),
      {{.name = "--machine",
        .target = &path_,
        .help = "From cairn calibrate",
        .value_name = "FILE",
        .required = true},
       {"--latency-us", &latency_us_, "The network's latency, in place of the profile's", "US"},
       {"--network-gb-s", &network_gb_s_, "Its bandwidth per rank, in 10^9 bytes per second", "RATE"}});
}

Machine MachineArguments::machine(const Options& options) const {
  for (const double figure : {latency_us_.value_or(1), network_gb_s_.value_or(1)})
    require(figure > 0 && std::isfinite(figure), "--latency-us and --network-gb-s take positive numbers");
  Machine machine = read_machine(path_);
  const Setting values = options.values();
  require(values.at("device") == "auto" || values.at("device") == (machine.gpu ? "gpu" : "cpu"),
          fmt::format("'{}' is not a profile of --device {}", path_, values.at("device")));
  if (values.at("gpu-aware-mpi") != "auto") machine.gpu_aware_mpi = values.at("gpu-aware-mpi") == "on";
  if (latency_us_) machine.network.latency_seconds = *latency_us_ / 1e6;
  if (network_gb_s_) machine.network.bytes_per_second = *network_gb_s_ * 1e9;
  return machine;
}

std::string MachineArguments::network_source(const Machine& machine) const {
  const std::string own = machine.network_measured ? "measured" : "assumed";
  if (latency_us_ && network_gb_s_) return "given";
  return latency_us_ || network_gb_s_ ? "given and " + own : own;
}

}  // namespace cairn::model
