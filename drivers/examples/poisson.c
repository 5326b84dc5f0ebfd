/* Solves -div grad u = f on the unit square, with u = 0 on its edge, through the C interface. */
#include <cairn/cairn.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 }; /* Points along each side. */

static void check(cairn_status status) {
  if (status == CAIRN_OK) return;
  fprintf(stderr, "poisson: %s\n", cairn_error_message());
  MPI_Abort(MPI_COMM_WORLD, (int)status);
}

/* The five-point stencil has no error for this u. */
static double bump(int i) { return (i + 1.0) / (N + 1) * (1 - (i + 1.0) / (N + 1)); }
static double exact(int row) { return bump(row % N) * bump(row / N); }
static double source(int row) { return 2 * (bump(row % N) + bump(row / N)); }

static void assemble(int first, int rows, int32_t* offsets, int32_t* columns, double* values) {
  const double scale = (N + 1.0) * (N + 1.0);
  int k = 0;
  offsets[0] = 0;
  for (int row = first; row < first + rows; ++row) {
    const int near[5] = {row, row - 1, row + 1, row - N, row + N};
    const int inside[5] = {1, row % N > 0, row % N < N - 1, row >= N, row < N * N - N};
    for (int s = 0; s < 5; ++s) {
      if (!inside[s]) continue;
      columns[k] = near[s];
      values[k++] = s == 0 ? 4 * scale : -scale;
    }
    offsets[row - first + 1] = k;
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int first = N * N * rank / ranks;
  const int rows = N * N * (rank + 1) / ranks - first;

  static int32_t offsets[N * N + 1], columns[5 * N * N];
  static double values[5 * N * N], b[N * N], x[N * N];
  assemble(first, rows, offsets, columns, values);
  for (int i = 0; i < rows; ++i) b[i] = source(first + i);

  const cairn_matrix A = {.rows = rows,
                          .offsets = offsets,
                          .columns = columns,
                          .values = values,
                          .offset_bits = 32,
                          .column_bits = 32,
                          .memory = CAIRN_HOST};
  cairn_solver* solver = NULL;
  cairn_result result;
  check(cairn_create(MPI_COMM_WORLD, "tol=1e-10", NULL, &solver));
  check(cairn_setup(solver, &A));
  check(cairn_solve(solver, b, x, CAIRN_HOST, CAIRN_GUESS_ZERO, &result));
  cairn_destroy(solver);

  double error = 0;
  for (int i = 0; i < rows; ++i) error += (x[i] - exact(first + i)) * (x[i] - exact(first + i)) / (N * N);
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d iterations, mean square error %.1e\n", result.iterations, error);
  MPI_Finalize();
  return error < 1e-18 ? EXIT_SUCCESS : EXIT_FAILURE;
}
