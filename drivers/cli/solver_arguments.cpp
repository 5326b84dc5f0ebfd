#include "drivers/cli/solver_arguments.hpp"

#include <fmt/core.h>

namespace cairn {
namespace {

// A program has the GPU to itself, so it need not give memory back between setups.
Options with_kept_pool(Options options) { return options.set("keep-pool", "on"); }

}  // namespace

void SolverArguments::add_to(Command& command) {
  command.arguments.push_back(
      {"--config", &config_, "Solver options as JSON; the command line wins", "FILE"});
  const auto defaults = with_kept_pool({}).values();
  for (const OptionInfo& info : Options::describe()) {
    const std::string& preset = defaults.at(info.name);
    command.arguments.push_back(
        {"--" + info.name, &values_[info.name],
         preset.empty() ? info.help : fmt::format("{} (default: {})", info.help, preset),
         info.choices.empty() ? "VALUE" : "", info.group, info.choices});
  }
}

Options SolverArguments::options(const Comm& world, Options defaults) const {
  Options options = with_kept_pool(std::move(defaults));
  world.collectively([&] {
    if (!config_.empty()) options.read(config_);
    for (const auto& [name, value] : values_) {
      if (value) options.set(name, *value);
    }
  });
  return options;
}

}  // namespace cairn
