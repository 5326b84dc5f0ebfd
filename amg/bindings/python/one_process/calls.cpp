// MPI for a job of one process, so that Python needs no MPI library and no launcher. It compiles against
// any mpi.h, and so links with the same objects as the real MPI does.
#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

template <class T>
int answer(T* place, T value) {
  *place = value;
  return MPI_SUCCESS;
}

}  // namespace

extern "C" {

int MPI_Initialized(int* flag) { return answer(flag, 1); }
int MPI_Finalized(int* flag) { return answer(flag, 0); }
int MPI_Abort(MPI_Comm /*comm*/, int code) { std::_Exit(code); }

int MPI_Comm_rank(MPI_Comm /*comm*/, int* rank) { return answer(rank, 0); }
int MPI_Comm_size(MPI_Comm /*comm*/, int* size) { return answer(size, 1); }
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) { return answer(copy, comm); }
int MPI_Comm_split_type(MPI_Comm comm, int /*type*/, int /*key*/, MPI_Info /*info*/, MPI_Comm* part) {
  return answer(part, comm);
}
int MPI_Comm_free(MPI_Comm* comm) { return answer<MPI_Comm>(comm, MPI_COMM_NULL); }
int MPI_Comm_set_errhandler(MPI_Comm /*comm*/, MPI_Errhandler /*handler*/) { return MPI_SUCCESS; }
#ifndef MPI_Comm_f2c  // A macro in MPICH.
MPI_Comm MPI_Comm_f2c(MPI_Fint /*comm*/) { return MPI_COMM_WORLD; }
#endif

int MPI_Allreduce(const void* given, void* /*result*/, int /*count*/, MPI_Datatype /*type*/, MPI_Op /*op*/,
                  MPI_Comm /*comm*/) {
  if (given == MPI_IN_PLACE) return MPI_SUCCESS;
  std::fputs("cairn: without MPI, a reduction must be in place\n", stderr);
  std::abort();
}

double MPI_Wtime() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int MPI_Get_library_version(char* text, int* length) {
  return answer(length, std::snprintf(text, MPI_MAX_LIBRARY_VERSION_STRING, "none"));
}

int MPI_Get_processor_name(char* text, int* length) {
  std::memset(text, 0, MPI_MAX_PROCESSOR_NAME);
  gethostname(text, MPI_MAX_PROCESSOR_NAME - 1);
  return answer(length, static_cast<int>(std::strlen(text)));
}

// Open MPI's and MPICH's questions about GPU support.
int MPIX_Query_cuda_support() { return 0; }
int MPIX_GPU_query_support(int /*gpu*/, int* supported) { return answer(supported, 0); }
}
