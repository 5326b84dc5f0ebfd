add_executable(verdict_test
  batch_test.cpp exactness_test.cpp library_test.cpp matrices.cpp order_test.cpp progress_test.cpp scaling_test.cpp singular_test.cpp
  support.cpp)
target_link_libraries(verdict_test PRIVATE cairn_test_main)
cairn_mpi_test(verdict verdict_test RANKS 1 3 FILTER -*/cuda)
cairn_mpi_test(verdict.gpu verdict_test RANKS 1 3 FILTER */cuda LABELS gpu)
