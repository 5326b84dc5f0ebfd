#include <_hypre_parcsr_mv.h>

#ifdef HYPRE_USING_CUDA
#include <cuda_runtime_api.h>
#endif

#include "cairn/hypre.h"

namespace {

cairn_solver* unwrap(HYPRE_Solver solver) { return reinterpret_cast<cairn_solver*>(solver); }

// hypre works in a stream of its own and does not wait for it, so this does. A fault in that work is
// sticky, and Cairn's next call reports it.
cairn_memory settled(HYPRE_MemoryLocation location) {
  if (hypre_GetActualMemLocation(location) == hypre_MEMORY_HOST) return CAIRN_HOST;
#ifdef HYPRE_USING_CUDA
  cudaDeviceSynchronize();
#endif
  return CAIRN_DEVICE;
}

cairn_matrix block_of(const hypre_CSRMatrix& B, cairn_memory memory) {
  constexpr int bits = 8 * sizeof(HYPRE_Int);
  return {B.num_rows, B.i, B.j, B.data, bits, bits, memory, 0};
}

// hypre's solvers ignore what a preconditioner returns, and look at the global flag.
HYPRE_Int raise_flag(cairn_status status) {
  if (status != CAIRN_OK) {
    hypre_error_handler(__FILE__, __LINE__,
                        status == CAIRN_OUT_OF_MEMORY ? HYPRE_ERROR_MEMORY : HYPRE_ERROR_GENERIC,
                        cairn_error_message());
  }
  return HYPRE_GetError();
}

HYPRE_Int hand_over(decltype(cairn_setup_blocks) take, HYPRE_Solver solver, HYPRE_ParCSRMatrix A) {
  if (A == nullptr) return raise_flag(take(unwrap(solver), nullptr));
  const cairn_memory memory = settled(A->diag->memory_location);
  const cairn_blocks blocks{.diagonal = block_of(*A->diag, memory),
                            .diagonal_width = A->diag->num_cols,
                            .off_diagonal = block_of(*A->offd, memory),
                            .off_diagonal_width = A->offd->num_cols,
                            .global_columns = A->col_map_offd,
                            .global_column_bits = 8 * sizeof(HYPRE_BigInt)};
  return raise_flag(take(unwrap(solver), &blocks));
}

// Null, which Cairn refuses, unless v is a single vector.
double* values_of(HYPRE_ParVector v) {
  return v != nullptr && v->local_vector->num_vectors == 1 ? v->local_vector->data : nullptr;
}

}  // namespace

HYPRE_Int cairn_hypre_setup(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector /*b*/,
                            HYPRE_ParVector /*x*/) {
  return hand_over(cairn_setup_blocks, solver, A);
}

HYPRE_Int cairn_hypre_update(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector /*b*/,
                             HYPRE_ParVector /*x*/) {
  return hand_over(cairn_update_blocks, solver, A);
}

HYPRE_Int cairn_hypre_apply(HYPRE_Solver solver, HYPRE_ParCSRMatrix /*A*/, HYPRE_ParVector r,
                            HYPRE_ParVector z) {
  const cairn_memory memory = r != nullptr ? settled(r->local_vector->memory_location) : CAIRN_HOST;
#ifdef hypre_ParVectorAllZeros
  if (z != nullptr) hypre_ParVectorAllZeros(z) = 0;
#endif
  return raise_flag(cairn_apply(unwrap(solver), values_of(r), values_of(z), memory));
}
