// The commands of `cairn`. Each is defined in a file of its own.
#pragma once

#include "drivers/cli/command_line.hpp"

namespace cairn {

Command solve_command();
Command bench_command();

// The program, without the start and end of MPI.
int run_cairn(const Comm& world, const std::vector<std::string>& arguments);

}  // namespace cairn
