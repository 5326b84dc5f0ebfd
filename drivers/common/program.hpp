// What every program's main does.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "linalg/dist/comm.hpp"

namespace cairn {

namespace exit_status {
constexpr int success = 0;
constexpr int not_converged = 1;
constexpr int bad_input = 2;
constexpr int no_resources = 3;  // Out of memory, or a device fault.
}  // namespace exit_status

// Takes the arguments after the program's name and returns the exit status.
//
// It may throw on any rank, provided that the others reach a collective of `world` next. A Solver
// has a communicator of its own, so call world.checkpoint() between work that can fail on one rank
// alone and a call of the solver.
using Program = std::function<int(const Comm& world, const std::vector<std::string>& arguments)>;

// Returns the same status on every rank. An exception becomes one message on rank 0's stderr.
int run_guarded(const Comm& world, std::string_view name, const std::vector<std::string>& arguments,
                const Program& program);

// The whole of main: starts MPI, chooses the GPU and the thread count, calls run_guarded and ends MPI.
int run_program(int argc, char** argv, std::string_view name, const Program& program);

}  // namespace cairn
