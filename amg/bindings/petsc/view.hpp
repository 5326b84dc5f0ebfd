// What -ksp_view shows.
#pragma once

#include "multigrid.hpp"

namespace cairn::petsc {

// These write only to an ASCII viewer.
void view_hierarchy(const Multigrid& multigrid, PetscViewer viewer);
void view_solve(const SolveResult& result, PetscViewer viewer);

}  // namespace cairn::petsc
