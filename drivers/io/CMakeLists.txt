find_package(ZLIB REQUIRED)

cairn_sources(sources)
add_library(cairn_io STATIC ${sources})
target_link_libraries(cairn_io PUBLIC cairn_common PRIVATE ZLIB::ZLIB)
target_compile_definitions(cairn_io PRIVATE ZLIB_CONST)
