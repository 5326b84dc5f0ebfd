/* Cairn's C interface.
 *
 * Calls that take a solver are collective unless they say otherwise, and all ranks get the same status.
 * After a failure the solver can be used again. Results are complete when a call returns.
 *
 * A structure that the caller allocates never changes. The reports, levels and options belong to the
 * library and may gain fields at their ends, so read them through the pointers that it gives. */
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
typedef enum { CAIRN_BY_ROWS = 0, CAIRN_BY_COLUMNS = 1 } cairn_storage;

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

/* One rank's rows in two blocks, as hypre and PETSc keep them. */
typedef struct {
  cairn_matrix diagonal;     /* The rank's own columns, which count from its first row. */
  int64_t diagonal_width;    /* How many columns the rank owns: as many as rows. */
  cairn_matrix off_diagonal; /* Its columns are positions in global_columns. Not read if the width is 0. */
  int64_t off_diagonal_width;
  const void* global_columns; /* off_diagonal_width of them, in any order, and always in host memory. */
  int global_column_bits;     /* 32 or 64. */
} cairn_blocks;

/* One rank's rows of a dense matrix with few columns. Every rank gives the same number of columns. */
typedef struct {
  int64_t rows;
  int columns;
  const double* values;
  cairn_storage storage;
  cairn_memory memory;
} cairn_dense_matrix;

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

/* Sums over all ranks. */
typedef struct {
  int64_t rows;
  int64_t nonzeros;
  int64_t interpolation_nonzeros; /* Of P from the next level; 0 on the last. */
  int ranks;                      /* That own rows. */
  const char* place;              /* "device" or "host". */
  const char* format;
  const char* method;   /* That made the next level; empty on the last. */
  const char* smoother; /* Empty on a level that is solved directly. */
} cairn_level;

typedef struct {
  const char* device;    /* "gpu" or "cpu". */
  const char* card;      /* The GPU's name; empty on the CPU. */
  const char* transport; /* Of the solve's halos; empty on one rank. */
  int symmetric;
  double transfer_seconds; /* Copying A to where the solver runs. */
  int level_count;
  const cairn_level* const* levels; /* The finest first. */
  int note_count;
  const char* const* notes; /* What setup chose, and why. */
} cairn_setup_report;

typedef struct {
  int converged;
  int iterations;
  double relative_residual;
  double seconds;
  double transfer_seconds; /* Copying b and x to where the solver runs, and back. */
  double null_space_share; /* The part of |b| that a declared null space took out of b. */
  const char* krylov;      /* The method that ran last. */
  const char* precision;   /* Of the hierarchy that ran last. */
  const char* reason;      /* Why it stopped without converging; empty otherwise. */
  int history_length;
  const double* history; /* The method's own relative residual after each iteration. */
  int note_count;
  const char* const* notes; /* What the solver changed unasked, and why. */
} cairn_solve_report;

typedef struct {
  const char* name;
  const char* group;
  const char* help;
  const char* default_value;
  int choice_count; /* 0 for numbers and free text. */
  const char* const* choices;
} cairn_option;

typedef void (*cairn_progress)(const char* line, void* context);

/* `options` is NULL or text such as "tol=1e-10,device=gpu". `stream` is a cudaStream_t to work on, or
 * NULL for one of the solver's own. After a failure *solver is NULL. */
cairn_status cairn_create(MPI_Comm comm, const char* options, void* stream, cairn_solver** solver);
/* The same for a Fortran communicator. */
cairn_status cairn_create_f(MPI_Fint comm, const char* options, void* stream, cairn_solver** solver);
/* Does nothing with NULL. */
void cairn_destroy(cairn_solver* solver);

/* tol, max-iterations, krylov and restart hold from the next solve, other options from the next setup. */
cairn_status cairn_set(cairn_solver* solver, const char* name, const char* value);

/* Has `report` called on this rank with a short line at each level of setup and each iteration. NULL ends
 * that. Not collective. */
cairn_status cairn_on_progress(cairn_solver* solver, cairn_progress report, void* context);

/* These three copy their argument, and hold from the next setup. One with no columns withdraws the last. */
/* The position of each node, in 2 or 3 columns, from which the solver makes the rigid-body modes. */
cairn_status cairn_set_coordinates(cairn_solver* solver, const cairn_dense_matrix* coordinates);
/* Vectors that A maps to nearly zero, one per column, for the coarse levels to represent. */
cairn_status cairn_set_near_null_space(cairn_solver* solver, const cairn_dense_matrix* vectors);
/* Vectors that A maps to zero, one per column. They are projected out of b and x. */
cairn_status cairn_set_null_space(cairn_solver* solver, const cairn_dense_matrix* vectors);

/* Builds the hierarchy from nothing. */
cairn_status cairn_setup(cairn_solver* solver, const cairn_matrix* A);
/* Takes new values for the same rows and keeps the interpolation. The first update builds anew unless
 * the option `reusable` was on at setup. */
cairn_status cairn_update(cairn_solver* solver, const cairn_matrix* A);
/* The same two for offsets and columns that count from 1, as in Fortran. */
cairn_status cairn_setup_f(cairn_solver* solver, const cairn_matrix* A);
cairn_status cairn_update_f(cairn_solver* solver, const cairn_matrix* A);
/* The same two for a matrix in blocks. */
cairn_status cairn_setup_blocks(cairn_solver* solver, const cairn_blocks* A);
cairn_status cairn_update_blocks(cairn_solver* solver, const cairn_blocks* A);
/* An update that copies only values, in the order of the last matrix's. That matrix must have come with
 * `reusable` on, or in an update. `off_diagonal_values` is read only if it came in blocks. */
cairn_status cairn_update_values(cairn_solver* solver, const double* values,
                                 const double* off_diagonal_values, cairn_memory memory);

/* `result` may be NULL. With CAIRN_NOT_CONVERGED, it and x are filled in all the same. */
cairn_status cairn_solve(cairn_solver* solver, const double* b, double* x, cairn_memory memory,
                         cairn_guess guess, cairn_result* result);
/* The same for `count` right-hand sides, which share their passes over the matrices where the method allows
 * it. Each column of b and x starts `stride` values after the one before. `results` is NULL or has `count`
 * places. The status is CAIRN_NOT_CONVERGED if any has not converged. */
cairn_status cairn_solve_many(cairn_solver* solver, int count, const double* b, double* x, int64_t stride,
                              cairn_memory memory, cairn_guess guess, cairn_result* results);
/* z = M r: one cycle from a zero guess. */
cairn_status cairn_apply(cairn_solver* solver, const double* r, double* z, cairn_memory memory);

cairn_status cairn_get_statistics(const cairn_solver* solver, cairn_statistics* statistics);
/* The report is valid until the next call of this function with the same solver. */
cairn_status cairn_get_setup_report(cairn_solver* solver, const cairn_setup_report** report);
/* Of the last solve, and valid until the next. NULL if there was none, or it ended in an error. Not
 * collective. */
const cairn_solve_report* cairn_last_solve(const cairn_solver* solver);
/* The same for one column of the last solve, from 0. The function above gives the first. */
const cairn_solve_report* cairn_last_solve_of(const cairn_solver* solver, int column);

/* The options in turn, from index 0, and NULL after the last. */
const cairn_option* cairn_describe_option(int index);

/* The cause of this thread's last status other than CAIRN_OK. Valid until the next such status. */
const char* cairn_error_message(void);

/* 1 if this process sees a GPU that this build can use, else 0. */
int cairn_gpu_available(void);

#ifdef __cplusplus
}
#endif

#endif
