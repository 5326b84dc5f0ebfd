cairn_sources(sources)
add_library(cairn_common STATIC ${sources})
target_link_libraries(cairn_common PUBLIC cairn_internal)
