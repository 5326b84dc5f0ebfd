# Everything but main, so that tests can run commands in their own process.
cairn_sources(sources)
list(REMOVE_ITEM sources main.cpp)
add_library(cairn_commands STATIC ${sources})
target_link_libraries(cairn_commands PUBLIC cairn_bench cairn_model cairn_rehearse cairn_tune)

add_executable(cairn_program main.cpp)
target_link_libraries(cairn_program PRIVATE cairn_commands)
set_target_properties(cairn_program PROPERTIES OUTPUT_NAME cairn)
