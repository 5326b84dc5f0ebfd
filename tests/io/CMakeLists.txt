add_executable(io_tests output_test.cpp read_test.cpp)
target_link_libraries(io_tests PRIVATE cairn_io cairn_test_main)
cairn_mpi_test(io io_tests RANKS 1 3 4)
