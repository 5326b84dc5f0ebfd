find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# How the tests configure other projects, so that they get the same tools and packages.
set(passed_on "")
foreach(name CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CUDA_COMPILER
    MPI_C_COMPILER MPI_CXX_COMPILER MPIEXEC_EXECUTABLE HYPRE_INCLUDE_DIR HYPRE_LIBRARY
    fmt_DIR Eigen3_DIR nlohmann_json_DIR)
  if(${name})
    string(APPEND passed_on "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/tools.cmake "${passed_on}")

set(environment ${CAIRN_TEST_ENVIRONMENT} CAIRN_CMAKE=${CMAKE_COMMAND} CAIRN_BUILD=${PROJECT_BINARY_DIR}
  CAIRN_TOOLS=${CMAKE_CURRENT_BINARY_DIR}/tools.cmake CAIRN_MPICC=${MPI_C_COMPILER}
  CAIRN_MPIEXEC=${MPIEXEC_EXECUTABLE} CAIRN_HYPRE=$<BOOL:${HYPRE_FOUND}>
  CAIRN_PETSC=$<TARGET_EXISTS:cairn_petsc> CMAKE_GENERATOR=${CMAKE_GENERATOR})
add_test(NAME install.tarball COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py -v Tarball)
add_test(NAME install.fetch_content
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py -v FetchContent)
set_tests_properties(install.tarball install.fetch_content PROPERTIES
  LABELS install TIMEOUT 1800 ENVIRONMENT "${environment}")
