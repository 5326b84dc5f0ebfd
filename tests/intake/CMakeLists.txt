add_executable(test_intake intake_test.cpp)
target_link_libraries(test_intake PRIVATE cairn_test_main)
cairn_mpi_test(intake test_intake RANKS 1 3 FILTER -*/cuda)
cairn_mpi_test(intake.gpu test_intake RANKS 1 2 FILTER */cuda LABELS gpu)
