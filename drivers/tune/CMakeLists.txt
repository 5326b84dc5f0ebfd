cairn_sources(sources)
add_library(cairn_tune STATIC ${sources})
target_link_libraries(cairn_tune PUBLIC cairn_cli)
