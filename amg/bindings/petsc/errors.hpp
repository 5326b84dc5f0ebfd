// PETSc's error codes become exceptions inside the plug-in, and exceptions become error codes at its edge.
#pragma once

#include <petscksp.h>

#include <memory>
#include <new>
#include <type_traits>

#include "cairn/error.hpp"

namespace cairn::petsc {

static_assert(std::is_same_v<PetscScalar, double>, "Cairn needs a PETSc with real doubles");

// An error that PETSc has already reported.
struct PetscFailure {
  PetscErrorCode code;
};

inline void check(PetscErrorCode code) {
  if (static_cast<int>(code) != 0) throw PetscFailure{code};
}

template <class T>
PetscObject object(T handle) {
  return reinterpret_cast<PetscObject>(handle);
}

// Owns a Mat or a Vec.
struct Destroy {
  void operator()(Mat A) const { static_cast<void>(MatDestroy(&A)); }
  void operator()(Vec v) const { static_cast<void>(VecDestroy(&v)); }
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>;

inline PetscErrorCode code_of(Fault fault) {
  if (fault == Fault::out_of_memory) return PETSC_ERR_MEM;
  return fault == Fault::device ? PETSC_ERR_LIB : PETSC_ERR_ARG_WRONG;
}

// Runs `work` for a function that PETSc calls.
template <class Work>
PetscErrorCode guarded(const Work& work, const char* function = __builtin_FUNCTION(),
                       const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept {
  // On PETSC_COMM_SELF every rank returns the error. On a larger communicator, older PETScs exit on all but
  // the first.
  const auto raise = [&](PetscErrorCode code, const char* message) {
    return PetscError(PETSC_COMM_SELF, line, function, file, code, PETSC_ERROR_INITIAL, "Cairn: %s", message);
  };
  try {
    work();
    return PetscErrorCode{};
  } catch (const PetscFailure& failure) {
    return PetscError(PETSC_COMM_SELF, line, function, file, failure.code, PETSC_ERROR_REPEAT, " ");
  } catch (const Error& error) {
    return raise(code_of(error.fault()), error.what());
  } catch (const std::bad_alloc&) {
    return raise(PETSC_ERR_MEM, "out of host memory");
  } catch (const std::exception& error) {
    return raise(PETSC_ERR_LIB, error.what());
  }
}

}  // namespace cairn::petsc
