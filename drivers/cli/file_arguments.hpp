// Keeping the files that a command reads apart from those that it writes.
#pragma once

#include "drivers/cli/command_line.hpp"

namespace cairn {

// Runs the command with its inputs protected, once its outputs are known to be writable and distinct.
// An argument whose value is a FILE is an input, unless it is --out or --json. Collective.
int run_with_files_checked(const Comm& world, const Command& command);

}  // namespace cairn
