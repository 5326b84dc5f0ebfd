add_library(cairn_test_transcript STATIC transcript.cpp)
target_link_libraries(cairn_test_transcript PUBLIC cairn_common cairn_test_main)

add_executable(test_amg2006 fuzz_parts.cpp parts_test.cpp program_test.cpp reference_test.cpp)
target_link_libraries(test_amg2006 PRIVATE cairn_amg2006 cairn_test_transcript)

# The example input is compiled in, so that the test program can be moved to another machine.
set(ring ${PROJECT_SOURCE_DIR}/drivers/amg2006/ring.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ring})
file(READ ${ring} ring_text)
file(CONFIGURE OUTPUT ring_text.hpp CONTENT "#pragma once\nconstexpr const char* ring_text = R\"in(@ring_text@)in\";\n" @ONLY)
target_include_directories(test_amg2006 PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

cairn_mpi_test(amg2006.parts test_amg2006 RANKS 1 FILTER Parts.*)
cairn_mpi_test(amg2006.program test_amg2006 RANKS 1 3 FILTER Amg2006.*)
cairn_mpi_test(amg2006.reference test_amg2006 RANKS 1 2 4 8 FILTER Reference.*)
cairn_mpi_test(amg2006.gpu test_amg2006 RANKS 1 2 FILTER Amg2006OnGpu.* LABELS gpu)

if(CAIRN_FUZZ)
  set(parser ${PROJECT_SOURCE_DIR}/drivers/amg2006)
  add_executable(fuzz_parts fuzz_parts.cpp
    ${parser}/assemble.cpp ${parser}/layout.cpp ${parser}/parts.cpp ${parser}/statement.cpp)
  target_include_directories(fuzz_parts PRIVATE $<TARGET_PROPERTY:cairn_internal,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(fuzz_parts PRIVATE fmt::fmt MPI::MPI_CXX OpenMP::OpenMP_CXX)
  target_compile_options(fuzz_parts PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_parts PRIVATE -fsanitize=fuzzer)
endif()
