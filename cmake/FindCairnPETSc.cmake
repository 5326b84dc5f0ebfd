# Finds PETSc, under PETSC_DIR and PETSC_ARCH if they are set, and defines the target PkgConfig::CAIRN_PETSC.
include(FindPackageHandleStandardArgs)

foreach(name PETSC_DIR PETSC_ARCH)
  if(NOT DEFINED ${name})
    set(${name} "$ENV{${name}}")
  endif()
endforeach()
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  set(petsc_old_path "$ENV{PKG_CONFIG_PATH}")
  if(PETSC_DIR)
    set(ENV{PKG_CONFIG_PATH} "${PETSC_DIR}/${PETSC_ARCH}/lib/pkgconfig:${petsc_old_path}")
  endif()
  pkg_check_modules(CAIRN_PETSC QUIET IMPORTED_TARGET GLOBAL PETSc>=3.18)
  set(ENV{PKG_CONFIG_PATH} "${petsc_old_path}")
endif()

set(petsc_unusable "")
foreach(folder IN LISTS CAIRN_PETSC_INCLUDE_DIRS CAIRN_PETSC_INCLUDEDIR)
  if(EXISTS ${folder}/petscconf.h)
    file(STRINGS ${folder}/petscconf.h petsc_unusable
      REGEX "^#define PETSC_(USE_COMPLEX|USE_REAL_SINGLE|USE_REAL___|HAVE_MPIUNI)")
  endif()
endforeach()
string(COMPARE EQUAL "${petsc_unusable}" "" petsc_usable)
find_package_handle_standard_args(CairnPETSc REQUIRED_VARS CAIRN_PETSC_LINK_LIBRARIES CAIRN_PETSC_FOUND petsc_usable
  VERSION_VAR CAIRN_PETSC_VERSION REASON_FAILURE_MESSAGE "Cairn needs PETSc 3.18 or later, with MPI and real doubles")
