cairn_sources(sources)
add_library(cairn_model STATIC ${sources})
target_link_libraries(cairn_model PUBLIC cairn_cli PRIVATE cairn_rehearse)
