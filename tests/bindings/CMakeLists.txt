find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME bindings.public_interface
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_public_interface.py -v)
set_tests_properties(bindings.public_interface PROPERTIES
  LABELS bindings ENVIRONMENT "CAIRN_NM=${CMAKE_NM};CAIRN_LIBRARY=$<TARGET_FILE:cairn_shared>")

# Runs a script under `python` on each of RANKS ranks. One that lacks a package shows as skipped.
function(script_test name python script)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "RANKS;ENVIRONMENT")
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
      ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
    set_tests_properties(${name}.${ranks} PROPERTIES LABELS bindings SKIP_RETURN_CODE 77 TIMEOUT 600
      PROCESSORS ${ranks} ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT};${arg_ENVIRONMENT}")
  endforeach()
endfunction()

if(TARGET cairn_petsc)
  # petsc4py must be built on the same PETSc. Debian's belongs to the system's Python.
  string(REGEX REPLACE "^/usr/lib/.*" /usr prefix "${CAIRN_PETSC_PREFIX}")
  find_program(CAIRN_PETSC_PYTHON python3 HINTS ${prefix}/bin)
  set(library CAIRN_PETSC_LIBRARY=$<TARGET_FILE:cairn_petsc>)
  script_test(bindings.petsc ${CAIRN_PETSC_PYTHON} test_petsc.py RANKS 1 3 ENVIRONMENT ${library})
  script_test(bindings.dolfinx ${CAIRN_PETSC_PYTHON} test_dolfinx.py RANKS 1 3
    ENVIRONMENT ${library} XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
  set_tests_properties(bindings.dolfinx.1 bindings.dolfinx.3 PROPERTIES RESOURCE_LOCK compiled_forms)
else()
  cairn_skipped_test(bindings.petsc "there is no PETSc")
endif()

if(TARGET cairn_fortran)
  enable_language(Fortran)
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(MPI_Fortran_FOUND)
  add_executable(fortran_test fortran_test.f90)
  target_link_libraries(fortran_test PRIVATE cairn_fortran MPI::MPI_Fortran)
  cairn_mpi_test(bindings.fortran fortran_test RANKS 1 3 LABELS bindings)
else()
  cairn_skipped_test(bindings.fortran "there is no Fortran compiler with MPI")
endif()

# Runs a script without a launcher.
function(alone_test name python script labels)
  add_test(NAME ${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 1800
    ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT};${ARGN}")
endfunction()

if(TARGET cairn_python)
  get_target_property(python cairn_python INTERPRETER)
  set(path PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  alone_test(bindings.python ${python} test_python.py bindings ${path})
  alone_test(bindings.python.gpu ${python} test_python_gpu.py "bindings;gpu" ${path})
  script_test(bindings.python ${python} test_python_ranks.py RANKS 3 ENVIRONMENT ${path})
else()
  cairn_skipped_test(bindings.python "there is no nanobind; bindings.wheel runs these tests")
endif()
alone_test(bindings.wheel ${Python3_EXECUTABLE} test_wheel.py "bindings;install"
  CAIRN_TOOLS=${PROJECT_BINARY_DIR}/tests/install/tools.cmake CAIRN_MPIEXEC=${MPIEXEC_EXECUTABLE})
set_tests_properties(bindings.wheel PROPERTIES PROCESSORS 2)
