// Refusing a matrix that cannot fit before it is allocated.
#pragma once

#include "amg/dist/comm.hpp"
#include "drivers/common/linear_system.hpp"

namespace cairn {

// Refuses what cannot be held and solved with these options. `comm` must outlive the result.
RoomCheck room_to_solve(const Comm& comm, const Options& options);

}  // namespace cairn
