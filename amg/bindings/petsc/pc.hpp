// The PC type: one cycle per application.
#pragma once

#include "multigrid.hpp"

namespace cairn::petsc {

PetscErrorCode create_pc(PC pc);
// These two stand in for PETSc's own types. The second solves the system at each application.
PetscErrorCode create_pc_for_preconditioner(PC pc);
PetscErrorCode create_pc_for_direct_solver(PC pc);

// Makes `pc` Cairn's, with its options, unless it is already.
void adopt(PC pc);

enum class Orientation { plain, transposed };

// The solver of a PC that is Cairn's, for its matrix as that is now, even if the PC is set to lag.
Multigrid& current_multigrid(PC pc, Orientation orientation);

}  // namespace cairn::petsc
