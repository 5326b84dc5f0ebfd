add_executable(ranks_test comm_test.cpp placement_test.cpp queue_test.cpp transport_test.cpp ../solver/dense.cpp ../solver/systems.cpp)
target_link_libraries(ranks_test PRIVATE cairn_test_main)
cairn_mpi_test(ranks ranks_test RANKS 1 3 6 FILTER -*/cuda)
cairn_mpi_test(ranks.gpu ranks_test RANKS 1 2 4 FILTER */cuda LABELS gpu)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(suite Host Gpu)
  string(TOLOWER ${suite} name)
  add_test(NAME ranks.commands.${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py -v ${suite})
  set_tests_properties(ranks.commands.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT};CAIRN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};CAIRN_MPIEXEC=${MPIEXEC_EXECUTABLE}")
endforeach()
set_tests_properties(ranks.commands.gpu PROPERTIES LABELS gpu)
# Ranks that poll on one GPU must have it to themselves.
set_tests_properties(ranks.gpu.2 ranks.gpu.4 ranks.commands.gpu PROPERTIES RUN_SERIAL ON)
