/* Cairn as a PETSc preconditioner and Krylov solver. Link Cairn::petsc, or load it with -dll_append. */
#ifndef CAIRN_PETSC_H
#define CAIRN_PETSC_H

#include <petscksp.h>

#define PCCAIRN "cairn"
#define KSPCAIRN "cairn"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes -pc_type cairn and -ksp_type cairn known. Call it after PetscInitialize. */
PetscErrorCode cairn_petsc_register(void);

#ifdef __cplusplus
}
#endif

#endif
