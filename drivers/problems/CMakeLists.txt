add_library(cairn_problems STATIC grid.cpp problems.cpp stencil.cpp)
target_link_libraries(cairn_problems PUBLIC cairn_common)
