// Names that must exist for the library to link without MPI. This file does not include mpi.h, so their
// true types do not matter.
#include <cstdio>
#include <cstdlib>

extern "C" {

#define CAIRN_UNREACHABLE(name)                                      \
  void name() {                                                      \
    std::fputs("cairn: " #name " was called without MPI\n", stderr); \
    std::abort();                                                    \
  }
#include "include/unreachable.inc"

// Open MPI's handles are the addresses of these.
char ompi_mpi_byte, ompi_mpi_comm_null, ompi_mpi_comm_world, ompi_mpi_errors_are_fatal, ompi_mpi_info_null,
    ompi_mpi_int, ompi_mpi_int64_t, ompi_mpi_op_bor, ompi_mpi_op_max, ompi_mpi_op_min, ompi_mpi_op_sum;
}
