// The default number of OpenMP threads.
#pragma once

#include "linalg/dist/comm.hpp"

namespace cairn {

// Unless OMP_NUM_THREADS is set, divides the cores that a node's ranks may use among them. Collective.
void share_cores(const Comm& comm);

}  // namespace cairn
