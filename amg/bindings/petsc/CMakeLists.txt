# The plug-in fills PETSc's private structures, so it serves only the PETSc that it was built with.
add_library(cairn_petsc SHARED
  arrays.cpp ksp.cpp multigrid.cpp options.cpp pc.cpp register.cpp staleness.cpp view.cpp)
add_library(Cairn::petsc ALIAS cairn_petsc)
target_link_libraries(cairn_petsc PUBLIC cairn_shared PkgConfig::CAIRN_PETSC PRIVATE OpenMP::OpenMP_CXX)
target_include_directories(cairn_petsc PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE ..)
# PetscFinalize unloads plug-ins, and OpenMP's idle threads would be left running in unmapped code.
target_link_options(cairn_petsc PRIVATE LINKER:-z,nodelete)
set_target_properties(cairn_petsc PROPERTIES EXPORT_NAME petsc)
