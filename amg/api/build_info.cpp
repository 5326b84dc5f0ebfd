#include <array>

#include "cairn/cairn.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn {

BuildInfo build_info() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string mpi = text.data();
  return {CAIRN_VERSION, CAIRN_COMMIT, mpi.substr(0, mpi.find_first_of(",\n")), cuda_version()};
}

bool gpu_available() { return gpu_count() > 0; }

}  // namespace cairn
