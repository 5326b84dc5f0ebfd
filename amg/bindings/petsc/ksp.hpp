// The KSP type: the whole solve runs in Cairn, so b and x cross to the GPU once.
#pragma once

#include <petscksp.h>

namespace cairn::petsc {

PetscErrorCode create_ksp(KSP ksp);

}  // namespace cairn::petsc
