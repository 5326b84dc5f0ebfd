add_executable(test_amg2023 program_test.cpp)
target_link_libraries(test_amg2023 PRIVATE cairn_amg2023 cairn_test_transcript)
cairn_mpi_test(amg2023 test_amg2023 RANKS 1 2)
