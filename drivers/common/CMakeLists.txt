add_library(cairn_common STATIC output_file.cpp program.cpp progress.cpp room.cpp threads.cpp)
target_link_libraries(cairn_common PUBLIC cairn_internal)
