/* Cairn as the preconditioner of hypre's ParCSR solvers. Link Cairn::hypre.
 *
 *   cairn_solver* cairn;
 *   cairn_create(comm, NULL, NULL, &cairn);
 *   HYPRE_ParCSRPCGSetPrecond(pcg, cairn_hypre_apply, cairn_hypre_setup, (HYPRE_Solver)cairn);
 *
 * Matrices and vectors are used where hypre keeps them, on the host or on the GPU. A failure raises
 * hypre's error flag, which these functions return; cairn_error_message gives the cause. */
#ifndef CAIRN_HYPRE_H
#define CAIRN_HYPRE_H

#include <HYPRE_krylov.h>
#include <HYPRE_parcsr_mv.h>

#include "cairn/cairn.h"

#ifdef __cplusplus
extern "C" {
#endif

/* cairn_setup with A. The vectors are not used. */
HYPRE_Int cairn_hypre_setup(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector b, HYPRE_ParVector x);
/* cairn_update with A. Give it to hypre in place of cairn_hypre_setup if only A's values change. */
HYPRE_Int cairn_hypre_update(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector b, HYPRE_ParVector x);
/* cairn_apply: z = M r. A is not used. */
HYPRE_Int cairn_hypre_apply(HYPRE_Solver solver, HYPRE_ParCSRMatrix A, HYPRE_ParVector r, HYPRE_ParVector z);

#ifdef __cplusplus
}
#endif

#endif
