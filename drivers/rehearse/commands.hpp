// The commands that look at a job of many ranks before it is queued.
#pragma once

#include "drivers/cli/command_line.hpp"

namespace cairn::rehearsal {

Command rehearse_command();
Command transports_command();

}  // namespace cairn::rehearsal
