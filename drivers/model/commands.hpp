// The commands that explain, predict and tune a run.
#pragma once

#include "cairn/cairn.hpp"
#include "drivers/cli/command_line.hpp"

namespace cairn::model {

Command profile_command();
Command calibrate_command();
Command predict_command();
Command validate_command();
Command tune_command();

inline Argument machine_argument(std::string& path) {
  return {.name = "--machine",
          .target = &path,
          .help = "From cairn calibrate",
          .value_name = "FILE",
          .required = true};
}

// The defaults, with host-rows and rows-per-rank from the profile at `path` unless that is empty.
// Collective.
Options options_for_machine(const Comm& world, const std::string& path);

}  // namespace cairn::model
