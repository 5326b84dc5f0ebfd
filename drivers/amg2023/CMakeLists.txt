# Everything but main, so that tests can run the program in their own process.
add_library(cairn_amg2023 STATIC amg2023.cpp settings.cpp)
target_link_libraries(cairn_amg2023 PUBLIC cairn_compat)

add_executable(amg2023 main.cpp)
target_link_libraries(amg2023 PRIVATE cairn_amg2023)
