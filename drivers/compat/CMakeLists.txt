# What amg2006 and amg2023 share.
add_library(cairn_compat STATIC benchmark.cpp flags.cpp output.cpp placed_system.cpp system_files.cpp)
target_link_libraries(cairn_compat PUBLIC cairn_problems PRIVATE cairn_cli)
