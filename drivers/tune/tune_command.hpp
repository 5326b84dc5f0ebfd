// cairn tune: the fastest options for one matrix that a time budget finds.
#pragma once

#include "drivers/cli/command_line.hpp"

namespace cairn::tuning {

Command tune_command();

}  // namespace cairn::tuning
