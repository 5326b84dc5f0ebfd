#include "amg/solver/mpi_support.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace {
const char* library = "";
int answer = 0;
}  // namespace

// Through MPI's profiling interface, this program runs on whichever MPI a test names.
extern "C" int MPI_Get_library_version(char* version, int* length) {
  *length = static_cast<int>(std::strlen(library));
  std::memcpy(version, library, *length + 1);
  return MPI_SUCCESS;
}
extern "C" int MPIX_Query_cuda_support() { return answer; }

namespace cairn::tests {
namespace {

bool hands_over(const char* name, int cuda_support, Choice choice = Choice::automatic) {
  library = name;
  answer = cuda_support;
  return hands_mpi_device_memory(Comm(MPI_COMM_WORLD), choice);
}

TEST(GpuAwareMpi, OpenMpiIsBelievedFromVersion5AndOnlyIfAllRanksAgree) {
#ifndef OPEN_MPI
  GTEST_SKIP() << "this is not Open MPI";
#endif
  EXPECT_FALSE(hands_over("Open MPI v4.1.6, package: Open MPI", 1));
  EXPECT_TRUE(hands_over("Open MPI v4.1.6, package: Open MPI", 1, Choice::on));
  EXPECT_TRUE(hands_over("Open MPI v5.0.3, package: Open MPI", 1));
  EXPECT_FALSE(hands_over("Open MPI v5.0.3, package: Open MPI", 1, Choice::off));
  EXPECT_FALSE(hands_over("Open MPI v5.0.3, package: Open MPI", Comm(MPI_COMM_WORLD).rank() > 0 ? 1 : 0));
}

TEST(GpuAwareMpi, CraysNeedsItsVariable) {
  const char* cray = "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)\nMPI BUILD INFO : ";
  setenv("MPICH_GPU_SUPPORT_ENABLED", "1", 1);
  EXPECT_TRUE(hands_over(cray, 0));
  unsetenv("MPICH_GPU_SUPPORT_ENABLED");
  EXPECT_FALSE(hands_over(cray, 0));
}

}  // namespace
}  // namespace cairn::tests
