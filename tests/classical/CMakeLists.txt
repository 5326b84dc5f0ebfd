add_executable(test_classical coarsening_test.cpp gauss_seidel_test.cpp naive_coarsening.cpp subdomains_test.cpp)
target_link_libraries(test_classical PRIVATE cairn_test_main)
cairn_mpi_test(classical test_classical RANKS 1 3 FILTER -*/cuda)
cairn_mpi_test(classical.gpu test_classical RANKS 1 2 FILTER */cuda LABELS gpu)
