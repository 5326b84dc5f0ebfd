# Every build compiles the target; with Clang and CAIRN_FUZZ it becomes the program fuzz_readers.
option(CAIRN_FUZZ "Build the readers' libFuzzer target (needs Clang)" OFF)
add_library(fuzz_target OBJECT readers.cpp)
target_link_libraries(fuzz_target PUBLIC cairn_io)

if(CAIRN_FUZZ)
  target_compile_options(cairn_io PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_readers)
  target_link_libraries(fuzz_readers PRIVATE fuzz_target)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()
