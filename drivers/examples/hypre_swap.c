/* A hypre program that solves one system twice: with BoomerAMG, and with Cairn in its place. With a
 * CUDA build of hypre and a GPU, the matrix and the vectors stay on the GPU. */
#include <HYPRE_parcsr_ls.h>
#include <cairn/hypre.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 32 }; /* Points a rank along each axis. */

static HYPRE_ParVector filled(int rank, int ranks, double value) {
  const HYPRE_BigInt rows = (HYPRE_BigInt)N * N * N;
  HYPRE_BigInt range[2] = {rank * rows, (rank + 1) * rows};
  HYPRE_ParVector vector = NULL;
  HYPRE_ParVectorCreate(MPI_COMM_WORLD, ranks * rows, range, &vector);
  HYPRE_ParVectorInitialize(vector);
  HYPRE_ParVectorSetConstantValues(vector, value);
  return vector;
}

/* Returns the iterations, or -1 after a failure. */
static int solve(HYPRE_ParCSRMatrix A, HYPRE_ParVector b, HYPRE_ParVector x, HYPRE_PtrToParSolverFcn apply,
                 HYPRE_PtrToParSolverFcn setup, HYPRE_Solver preconditioner) {
  HYPRE_Solver pcg = NULL;
  HYPRE_Int iterations = 0;
  HYPRE_ParVectorSetConstantValues(x, 0);
  HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &pcg);
  HYPRE_ParCSRPCGSetTol(pcg, 1e-8);
  HYPRE_ParCSRPCGSetTwoNorm(pcg, 1);
  HYPRE_ParCSRPCGSetMaxIter(pcg, 50);
  HYPRE_ParCSRPCGSetPrecond(pcg, apply, setup, preconditioner);
  const int failed = HYPRE_ParCSRPCGSetup(pcg, A, b, x) != 0 || HYPRE_ParCSRPCGSolve(pcg, A, b, x) != 0;
  HYPRE_ParCSRPCGGetNumIterations(pcg, &iterations);
  HYPRE_ParCSRPCGDestroy(pcg);
  return failed ? -1 : (int)iterations;
}

static int with_boomer_amg(HYPRE_ParCSRMatrix A, HYPRE_ParVector b, HYPRE_ParVector x) {
  HYPRE_Solver amg = NULL;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  const int iterations = solve(A, b, x, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  HYPRE_BoomerAMGDestroy(amg);
  return iterations;
}

static int with_cairn(HYPRE_ParCSRMatrix A, HYPRE_ParVector b, HYPRE_ParVector x) {
  cairn_solver* cairn = NULL;
  if (cairn_create(MPI_COMM_WORLD, NULL, NULL, &cairn) != CAIRN_OK) return -1;
  const int iterations = solve(A, b, x, cairn_hypre_apply, cairn_hypre_setup, (HYPRE_Solver)cairn);
  cairn_destroy(cairn);
  return iterations;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  HYPRE_Init();
  if (!cairn_gpu_available()) {
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_HOST);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_HOST);
  }

  HYPRE_Real stencil[4] = {6, -1, -1, -1};
  HYPRE_ParCSRMatrix A =
      GenerateLaplacian(MPI_COMM_WORLD, N, N, (HYPRE_BigInt)N * ranks, 1, 1, ranks, 0, 0, rank, stencil);
  HYPRE_ParVector b = filled(rank, ranks, 1);
  HYPRE_ParVector x = filled(rank, ranks, 0);
  const int before = with_boomer_amg(A, b, x);
  const int after = with_cairn(A, b, x);
  if (rank == 0)
    printf("iterations: %d with BoomerAMG, %d with Cairn %s\n", before, after, cairn_error_message());

  HYPRE_ParVectorDestroy(x);
  HYPRE_ParVectorDestroy(b);
  HYPRE_ParCSRMatrixDestroy(A);
  HYPRE_Finalize();
  MPI_Finalize();
  return before > 0 && after > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
