# What the commands share: arguments and reports.
cairn_sources(sources)
add_library(cairn_cli STATIC ${sources})
target_link_libraries(cairn_cli
  PUBLIC cairn_io cairn_peers cairn_problems nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
