# These objects come before the library's archive, so they take the place of its GPU queries.
add_library(mock_gpus OBJECT mock_gpus.cpp)
target_link_libraries(mock_gpus PUBLIC cairn_internal)

add_executable(cluster_test gpu_choice_test.cpp limits_test.cpp mpi_support_test.cpp)
target_link_libraries(cluster_test PRIVATE mock_gpus cairn_test_main)
cairn_mpi_test(cluster cluster_test RANKS 1 3)

# Which GPU each of two ranks has in MPI_Init and afterwards, when started by the words in ARGN.
add_executable(start_probe start_probe.cpp)
target_link_libraries(start_probe PRIVATE mock_gpus cairn_common)
function(start_test name expected)
  add_test(NAME cluster.start.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${ARGN})
  set_tests_properties(cluster.start.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${expected}" ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT}" PROCESSORS 2 TIMEOUT 300)
endfunction()
start_test(launcher "GPUs 0 1 in MPI_Init, then 0 1" $<TARGET_FILE:start_probe>)
start_test(batch_shell "GPUs 0 0 in MPI_Init, then 0 1"
  env -u OMPI_COMM_WORLD_LOCAL_RANK -u MPI_LOCALRANKID SLURM_LOCALID=0 $<TARGET_FILE:start_probe>)
start_test(cpu "GPUs -1 -1 in MPI_Init" $<TARGET_FILE:start_probe> solve --device cpu)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
add_test(NAME cluster.configure COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_configure.py -v)
set(environment CAIRN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} CAIRN_CMAKE=${CMAKE_COMMAND}
  CAIRN_MPICXX=${MPI_CXX_COMPILER} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/jobs)
set_tests_properties(cluster.configure PROPERTIES LABELS install TIMEOUT 900 ENVIRONMENT "${environment}")
