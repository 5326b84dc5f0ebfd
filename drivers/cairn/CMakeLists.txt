# Everything but main, so that tests can run commands in their own process.
add_library(cairn_commands STATIC
  bench.cpp
  bench_json.cpp
  command_line.cpp
  commands.cpp
  json_report.cpp
  ledger_summary.cpp
  matrix_arguments.cpp
  problem_arguments.cpp
  solve.cpp
  solver_arguments.cpp
  text_report.cpp)
target_link_libraries(cairn_commands PUBLIC cairn_bench cairn_io cairn_problems nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)

add_executable(cairn_program main.cpp)
target_link_libraries(cairn_program PRIVATE cairn_commands)
set_target_properties(cairn_program PROPERTIES OUTPUT_NAME cairn)
