// The part of MPI that the library names, for building the Python package where there is no MPI.
#pragma once

using MPI_Comm = int;
using MPI_Datatype = int;
using MPI_Errhandler = int;
using MPI_Fint = int;
using MPI_Info = int;
using MPI_Op = int;
using MPI_Request = int;
struct MPI_Status {
  int MPI_SOURCE;
  int MPI_TAG;
};

enum : int {
  MPI_SUCCESS,
  MPI_ANY_SOURCE,
  MPI_BOR,
  MPI_BYTE,
  MPI_COMM_NULL,
  MPI_COMM_TYPE_SHARED,
  MPI_COMM_WORLD,
  MPI_ERRORS_ARE_FATAL,
  MPI_INFO_NULL,
  MPI_INT,
  MPI_INT64_T,
  MPI_MAX,
  MPI_MIN,
  MPI_SUM,
  MPI_MAX_LIBRARY_VERSION_STRING = 256,
  MPI_MAX_PROCESSOR_NAME = 256
};
#define MPI_IN_PLACE nullptr
#define MPI_STATUS_IGNORE nullptr
#define MPI_STATUSES_IGNORE nullptr

extern "C" {

int MPI_Abort(MPI_Comm comm, int code);
int MPI_Allreduce(const void* given, void* result, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy);
MPI_Comm MPI_Comm_f2c(MPI_Fint comm);
int MPI_Comm_free(MPI_Comm* comm);
int MPI_Comm_rank(MPI_Comm comm, int* rank);
int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler);
int MPI_Comm_size(MPI_Comm comm, int* size);
int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* part);
int MPI_Finalized(int* flag);
int MPI_Get_library_version(char* text, int* length);
int MPI_Get_processor_name(char* text, int* length);
int MPI_Initialized(int* flag);
double MPI_Wtime();

#define CAIRN_UNREACHABLE(name) int name(...);
#include "unreachable.inc"
#undef CAIRN_UNREACHABLE
}
