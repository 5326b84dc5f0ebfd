// A job of many ranks in one process, so that they share one GPU context and need no launcher.
#pragma once

#include <functional>

#include "linalg/dist/comm.hpp"

namespace cairn::rehearsal {

// Runs `work` once for each rank, on threads that take turns. Every Comm that a rank makes joins it to the
// others. `gpu` copies the messages that are in device memory, and is null without one. An Error on any rank
// is thrown here.
void run_ranks(int ranks, const Exec* gpu, const std::function<void(const Comm& world)>& work);

}  // namespace cairn::rehearsal
