#include "amg/solver/mpi_support.hpp"
#include "cairn/cairn.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {

BuildInfo build_info() { return {CAIRN_VERSION, CAIRN_COMMIT, mpi_library(), cuda_version()}; }

bool gpu_available() { return gpu_count() > 0; }

}  // namespace cairn
