add_executable(solver_test
  arena_test.cpp coarsening_test.cpp core_test.cpp dense.cpp faults_test.cpp galerkin_test.cpp
  interpolation_test.cpp operator_test.cpp pages_test.cpp property_test.cpp slicing_test.cpp
  solve_test.cpp systems.cpp ../classical/naive_coarsening.cpp)
target_link_libraries(solver_test PRIVATE cairn_test_main)
if(CAIRN_CUDA)
  set_source_files_properties(core_test.cpp operator_test.cpp PROPERTIES LANGUAGE CUDA)
endif()
cairn_mpi_test(solver solver_test RANKS 1 2 3 4 FILTER -*/cuda)
cairn_mpi_test(solver.gpu solver_test RANKS 1 2 3 4 FILTER */cuda LABELS gpu)

# Ranks that poll on one GPU must have it to themselves.
cairn_mpi_test(solver.gpu.peer solver_test RANKS 2 4 FILTER */cuda LABELS gpu)
set_property(TEST solver.gpu.peer.2 solver.gpu.peer.4 APPEND PROPERTY ENVIRONMENT CAIRN_TEST_TRANSPORT=peer)
set_tests_properties(solver.gpu.peer.2 solver.gpu.peer.4 PROPERTIES RUN_SERIAL ON)
