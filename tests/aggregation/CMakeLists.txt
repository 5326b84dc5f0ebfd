add_executable(aggregation_test bodies.cpp blocks_test.cpp fixture.cpp solve_test.cpp stages_test.cpp ../solver/dense.cpp)
target_link_libraries(aggregation_test PRIVATE cairn_test_main)
cairn_mpi_test(aggregation aggregation_test RANKS 1 3 FILTER -*/cuda)
cairn_mpi_test(aggregation.gpu aggregation_test RANKS 1 3 FILTER */cuda LABELS gpu)
