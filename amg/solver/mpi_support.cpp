#include "amg/solver/mpi_support.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

// Another MPI's header may be on the path too.
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace cairn {
namespace {

bool certainly_takes_device_memory() {
  const std::string library = mpi_library();
  // With this variable, Cray's MPI ends in MPI_Init unless its GPU transport is linked.
  if (library.find("CRAY MPICH") != std::string::npos) {
    const char* enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled != nullptr && std::string_view(enabled) == "1";
  }
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
  // Before 5.0 the query tells how Open MPI was built, even if the support is switched off. Versions 4 and
  // 5 share an ABI, so the version that counts is the library's and not the header's.
  int major = 0;
  return std::sscanf(library.c_str(), "Open MPI v%d", &major) == 1 && major >= 5 &&
         MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  int supported = 0;
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
  return supported == 1;
#else
  return false;
#endif
}

}  // namespace

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string whole = text.data();
  return whole.substr(0, whole.find_first_of(",\n"));
}

bool hands_mpi_device_memory(const Comm& comm, Choice choice) {
  return choice == Choice::automatic ? !comm.any(!certainly_takes_device_memory()) : choice == Choice::on;
}

}  // namespace cairn
