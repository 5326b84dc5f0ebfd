add_executable(model_test model_test.cpp search_test.cpp)
target_link_libraries(model_test PRIVATE cairn_commands cairn_test_main)
cairn_mpi_test(model model_test RANKS 1)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(suite Host Gpu)
  string(TOLOWER ${suite} name)
  add_test(NAME model.commands.${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py -v ${suite})
  set_tests_properties(model.commands.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT "${CAIRN_TEST_ENVIRONMENT};CAIRN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/jobs")
endforeach()
set_tests_properties(model.commands.gpu PROPERTIES LABELS gpu)
