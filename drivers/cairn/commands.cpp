#include "drivers/cairn/commands.hpp"

namespace cairn {

int run_cairn(const Comm& world, const std::vector<std::string>& arguments) {
  std::vector<Command> commands;
  commands.push_back(solve_command());
  commands.push_back(bench_command());
  return dispatch(world, arguments, commands);
}

}  // namespace cairn
