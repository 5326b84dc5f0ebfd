// How many OpenMP threads a rank should use.
#pragma once

#include <mpi.h>

namespace cairn {

// The cores that a node's ranks may use, divided among them; or, if OMP_NUM_THREADS is set, OpenMP's own
// number. Sets nothing. Collective.
int share_of_cores(MPI_Comm comm);

}  // namespace cairn
