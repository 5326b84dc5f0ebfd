# The commands run inside the test's own process, since each start of a GPU process is costly.
add_executable(cli_tests
  hints_test.cpp matrices_test.cpp nothing_lost_test.cpp program_fixture.cpp solve_test.cpp stored_test.cpp)
target_link_libraries(cli_tests PRIVATE cairn_commands cairn_test_main)
cairn_mpi_test(cli cli_tests RANKS 1 4 FILTER -Gpu*:*SharedFiles*:Stored*)
cairn_mpi_test(cli_files cli_tests RANKS 1 4 FILTER Cpu/SharedFiles*)
cairn_mpi_test(cli_stored cli_tests RANKS 1 FILTER Stored*)
cairn_mpi_test(cli_gpu cli_tests RANKS 1 4 FILTER Gpu* LABELS gpu)

# The program itself: its exit status through the launcher, and one message from several ranks.
add_test(NAME cli_launch COMMAND ${CMAKE_COMMAND}
  "-DLAUNCH=${MPIEXEC_EXECUTABLE};${MPIEXEC_NUMPROC_FLAG};2;$<TARGET_FILE:cairn_program>"
  "-DPROGRAMS=$<TARGET_FILE_DIR:cairn_program>"
  -P ${CMAKE_CURRENT_SOURCE_DIR}/launch.cmake)
set_tests_properties(cli_launch PROPERTIES ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT}" TIMEOUT 300)
