// What the MPI library that is running can do.
#pragma once

#include <string>

#include "amg/solver/config.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Its name and version, in its own words.
std::string mpi_library();

// Collective. Whether ranks on GPUs hand MPI device memory. Left to choose, they do so only if every rank
// is certain that MPI takes it, because an MPI that does not will crash.
bool hands_mpi_device_memory(const Comm& comm, Choice choice);

}  // namespace cairn
