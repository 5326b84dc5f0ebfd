find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME bindings.public_interface
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_public_interface.py -v)
set_tests_properties(bindings.public_interface PROPERTIES
  LABELS bindings ENVIRONMENT "CAIRN_NM=${CMAKE_NM};CAIRN_LIBRARY=$<TARGET_FILE:cairn_shared>")
