// --machine, and the arguments that change its network.
#pragma once

#include "drivers/cli/command_line.hpp"
#include "drivers/model/machine.hpp"

namespace cairn::model {

class MachineArguments {
 public:
  // This object must then stay where it is.
  void add_to(Command& command);
  // The profile, with the network and the gpu-aware-mpi that were given. Throws Error if it is of another
  // device than `options` ask for.
  Machine machine(const Options& options) const;
  // Where the network's figures come from.
  std::string network_source(const Machine& machine) const;

 private:
  std::string path_;
  std::optional<double> latency_us_;
  std::optional<double> network_gb_s_;
};

}  // namespace cairn::model
