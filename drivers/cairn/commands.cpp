#include "drivers/cairn/commands.hpp"

#include "drivers/cairn/convert.hpp"
#include "drivers/model/commands.hpp"
#include "drivers/rehearse/commands.hpp"
#include "drivers/tune/tune_command.hpp"

namespace cairn {

int run_cairn(const Comm& world, const std::vector<std::string>& arguments) {
  std::vector<Command> commands;
  commands.push_back(solve_command());
  commands.push_back(bench_command());
  commands.push_back(convert_command());
  commands.push_back(rehearsal::rehearse_command());
  commands.push_back(rehearsal::transports_command());
  commands.insert(commands.end(),
                  {model::profile_command(), model::calibrate_command(), model::predict_command(),
                   model::validate_command(), tuning::tune_command()});
  return dispatch(world, arguments, commands);
}

}  // namespace cairn
