cairn_sources(sources)
add_library(cairn_io STATIC ${sources})
target_link_libraries(cairn_io PUBLIC cairn_common)
