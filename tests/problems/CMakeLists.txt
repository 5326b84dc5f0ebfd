add_executable(problem_tests problems_test.cpp)
target_link_libraries(problem_tests PRIVATE cairn_problems cairn_test_main)
cairn_mpi_test(problems problem_tests RANKS 1 3)
set_property(TEST problems.1 APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=3)
