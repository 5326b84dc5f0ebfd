#include "drivers/cli/solver_arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "drivers/io/hypre_ij.hpp"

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

void SolverArguments::allow_null_space_file(Command& command) {
  Argument& argument = *std::ranges::find(command.arguments, "--null-space", &Argument::name);
  null_space_keywords_ = argument.keywords = std::exchange(argument.choices, {});
  argument.target = &null_space_;
  argument.value_name = fmt::format("{}|FILE", fmt::join(argument.keywords, "|"));
  argument.help += ". FILE holds null vectors, one per column";
}

std::string SolverArguments::null_space_path() const {
  return std::ranges::count(null_space_keywords_, null_space_) == 0 ? null_space_ : "";
}

Options SolverArguments::options(const Comm& world, Options defaults) const {
  Options options = with_kept_pool(std::move(defaults));
  world.collectively([&] {
    if (!config_.empty()) options.read(config_);
    for (const auto& [name, value] : values_) {
      if (value) options.set(name, *value);
    }
    if (!null_space_path().empty() && !std::filesystem::exists(null_space_) && !ij_prefix(null_space_)) {
      throw Error(Fault::bad_input, fmt::format("--null-space takes {} or a file, and there is no file '{}'",
                                                fmt::join(null_space_keywords_, ", "), null_space_));
    }
    if (!null_space_.empty()) options.set("null-space", null_space_path().empty() ? null_space_ : "auto");
  });
  return options;
}

}  // namespace cairn
