add_executable(io_tests forms_test.cpp output_test.cpp read_test.cpp)
target_link_libraries(io_tests PRIVATE cairn_io cairn_test_main)
target_compile_definitions(io_tests PRIVATE CAIRN_FORMS="${CMAKE_CURRENT_SOURCE_DIR}/forms")
cairn_mpi_test(io io_tests RANKS 1 3 4)
