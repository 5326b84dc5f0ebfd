add_library(cairn_bench STATIC cairn_contender.cpp contest.cpp measure.cpp residual.cpp suite.cpp tables.cpp)
target_link_libraries(cairn_bench PUBLIC cairn_peers cairn_problems)
