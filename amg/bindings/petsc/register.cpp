#include <array>
#include <sstream>

#include "cairn/petsc.h"
#include "ksp.hpp"
#include "pc.hpp"

using namespace cairn::petsc;

PetscErrorCode cairn_petsc_register() {
  return guarded([] {
    check(PCRegister(PCCAIRN, create_pc));
    check(KSPRegister(KSPCAIRN, create_ksp));

    // A program that names its preconditioner in its code does not listen to -pc_type.
    std::array<char, 256> names{};
    check(PetscOptionsGetString(nullptr, nullptr, "-cairn_replace_pc", names.data(), names.size(), nullptr));
    std::istringstream list(names.data());
    for (std::string name; std::getline(list, name, ',');) {
      const bool direct =
          name == PCLU || name == PCCHOLESKY || name == PCQR || name == PCSVD || name == PCREDUNDANT;
      check(PCRegister(name.c_str(), direct ? create_pc_for_direct_solver : create_pc_for_preconditioner));
    }
  });
}

// PETSc derives this name from the library's, and calls it for -dll_append.
extern "C" PetscErrorCode PetscDLLibraryRegister_cairn_petsc() { return cairn_petsc_register(); }
