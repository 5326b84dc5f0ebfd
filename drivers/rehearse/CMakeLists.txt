find_package(Threads REQUIRED)
cairn_sources(sources)
add_library(cairn_rehearse STATIC ${sources})
target_link_libraries(cairn_rehearse PUBLIC cairn_cli PRIVATE Threads::Threads)
