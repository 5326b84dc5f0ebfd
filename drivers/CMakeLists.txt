find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(common)
add_subdirectory(problems)
add_subdirectory(io)
add_subdirectory(peers)
add_subdirectory(bench)
add_subdirectory(cairn)
