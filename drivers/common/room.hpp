// Refusing what cannot fit before it is allocated. `comm` must outlive each check.
#pragma once

#include "drivers/common/linear_system.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Refuses a matrix that cannot be held on the host, or solved with these options.
RoomCheck room_to_solve(const Comm& comm, const Options& options);

// Refuses right-hand sides that cannot be held on the host with their solutions.
RoomCheck room_for_vectors(const Comm& comm);

}  // namespace cairn
