// Checks that the ranks ask for the same thing. Ranks that did not would wait for each other for ever. All
// calls are collective, and throw Error.
#pragma once

#include "amg/solver/config.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Options that concern only a rank's own memory and clock may differ.
void require_same_options(const Comm& comm, const Config& config);

enum class Call { setup, update, solve_from_zero, solve_from_guess };
void require_same_call(const Comm& comm, Call call, std::int64_t right_hand_sides = 0);

}  // namespace cairn
