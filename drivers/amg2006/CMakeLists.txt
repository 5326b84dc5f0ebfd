# Everything but main, so that tests can run the program in their own process.
add_library(cairn_amg2006 STATIC
  amg2006.cpp assemble.cpp layout.cpp part_files.cpp parts.cpp settings.cpp statement.cpp workload.cpp)
target_link_libraries(cairn_amg2006 PUBLIC cairn_compat)

add_executable(amg2006 main.cpp)
target_link_libraries(amg2006 PRIVATE cairn_amg2006)
