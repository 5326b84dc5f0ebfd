/* Cairn's C interface. Fortran can call it through ISO_C_BINDING.
 *
 * Calls that take a solver are collective, and all ranks get the same status. After a failure the
 * solver can be used again. Results are complete when a call returns. */
#ifndef CAIRN_CAIRN_H
#define CAIRN_CAIRN_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  CAIRN_OK = 0,
  CAIRN_NOT_CONVERGED = 1,
  CAIRN_BAD_INPUT = 2,
  CAIRN_OUT_OF_MEMORY = 3,
  CAIRN_DEVICE_FAULT = 4
} cairn_status;

typedef enum { CAIRN_HOST = 0, CAIRN_DEVICE = 1 } cairn_memory;
typedef enum { CAIRN_GUESS_ZERO = 0, CAIRN_GUESS_GIVEN = 1 } cairn_guess;

typedef struct cairn_solver cairn_solver;

/* One rank's rows as CSR. Ranks own consecutive rows in rank order, and may own none. Columns are
 * global and count from 0; they may come in any order, and duplicates are summed. */
typedef struct {
  int64_t rows;
  const void* offsets; /* rows + 1 of them, the first 0. */
  const void* columns;
  const double* values;
  int offset_bits; /* 32 or 64. */
  int column_bits; /* 32 or 64. */
  cairn_memory memory;
  /* Not 0 if the arrays stay valid and unchanged until the next setup or update, or the solver's end.
   * The solver may then use them in place of a copy. */
  int borrow;
} cairn_matrix;

typedef struct {
  int iterations;
  double relative_residual; /* |b - A x| / |b|, recomputed in fp64. */
  double seconds;
} cairn_result;

typedef struct {
  int64_t rows;
  int64_t nonzeros;
  int levels;
  int on_gpu;
  int reused; /* The last update kept the interpolation. */
  double grid_complexity;
  double operator_complexity;
  double setup_seconds;
  int64_t peak_device_bytes; /* The fullest rank's. */
  int64_t peak_host_bytes;
  int64_t bytes_to_device; /* Copied by this rank since the last setup began. */
  int64_t bytes_to_host;
} cairn_statistics;

/* `options` is NULL or text such as "tol=1e-10,device=gpu". `stream` is a cudaStream_t to work on, or
 * NULL for one of the solver's own. After a failure *solver is NULL. */
cairn_status cairn_create(MPI_Comm comm, const char* options, void* stream, cairn_solver** solver);
/* The same for a Fortran communicator. */
cairn_status cairn_create_f(MPI_Fint comm, const char* options, void* stream, cairn_solver** solver);
/* Does nothing with NULL. */
void cairn_destroy(cairn_solver* solver);

/* tol, max-iterations, krylov and restart hold from the next solve, other options from the next setup. */
cairn_status cairn_set(cairn_solver* solver, const char* name, const char* value);

/* Builds the hierarchy from nothing. */
cairn_status cairn_setup(cairn_solver* solver, const cairn_matrix* A);
/* Takes new values for the same rows and keeps the interpolation. The first update builds anew unless
 * the option `reusable` was on at setup. */
cairn_status cairn_update(cairn_solver* solver, const cairn_matrix* A);

/* `result` may be NULL. With CAIRN_NOT_CONVERGED, it and x are filled in all the same. */
cairn_status cairn_solve(cairn_solver* solver, const double* b, double* x, cairn_memory memory,
                         cairn_guess guess, cairn_result* result);
/* z = M r: one cycle from a zero guess. */
cairn_status cairn_apply(cairn_solver* solver, const double* r, double* z, cairn_memory memory);

cairn_status cairn_get_statistics(const cairn_solver* solver, cairn_statistics* statistics);

/* The cause of this thread's last status other than CAIRN_OK. Valid until the next such status. */
const char* cairn_error_message(void);

/* 1 if this process sees a GPU that this build can use, else 0. */
int cairn_gpu_available(void);

#ifdef __cplusplus
}
#endif

#endif
