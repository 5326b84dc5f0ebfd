// The commands that explain and predict a run.
#pragma once

#include "cairn/cairn.hpp"
#include "drivers/cli/command_line.hpp"

namespace cairn::model {

Command profile_command();
Command calibrate_command();
Command predict_command();
Command validate_command();

// The defaults, with host-rows from the profile at `path` unless that is empty.
// Collective.
Options options_for_machine(const Comm& world, const std::string& path);

}  // namespace cairn::model
