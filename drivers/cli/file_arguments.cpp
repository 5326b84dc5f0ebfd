#include "drivers/cli/file_arguments.hpp"

#include <algorithm>
#include <map>

#include "drivers/common/output_file.hpp"
#include "drivers/io/hypre_ij.hpp"

namespace cairn {
namespace {

// Empty unless the argument was given a file.
std::string path_of(const Argument& argument) {
  const auto* const target = std::get_if<std::string*>(&argument.target);
  if (target == nullptr || !argument.value_name.ends_with("FILE")) return {};
  return std::ranges::count(argument.keywords, **target) == 0 ? **target : "";
}

bool is_output(const Argument& argument) { return argument.name == "--out" || argument.name == "--json"; }

// By option.
std::map<std::string, std::string> outputs_of(const Command& command) {
  std::map<std::string, std::string> outputs;
  for (const Argument& argument : command.arguments) {
    if (is_output(argument) && !path_of(argument).empty()) outputs[argument.name] = path_of(argument);
  }
  return outputs;
}

std::vector<std::string> inputs_of(const Command& command) {
  std::vector<std::string> inputs;
  std::map<std::string, std::string> outputs = outputs_of(command);
  for (const Argument& argument : command.arguments) {
    const std::string path = path_of(argument);
    if (path.empty() || is_output(argument)) continue;
    std::ranges::copy(ij_names(path), std::back_inserter(inputs));
    inputs.push_back(path + ".info");  // PETSc keeps a matrix's block size there.
    if (!same_file(outputs[argument.continued_in], path)) inputs.push_back(path);
  }
  return inputs;
}

}  // namespace

int run_with_files_checked(const Comm& world, const Command& command) {
  std::optional<ProtectedInputs> protection;
  world.collectively([&] {
    if (world.rank() != 0) return;  // No other rank writes.
    std::vector<std::string> taken = inputs_of(command);
    protection.emplace(taken);
    for (const auto& [option, path] : outputs_of(command)) {
      require_apart(option, path, taken);
      require_writable(path);
      taken.push_back(path);
    }
  });
  return command.run(world);
}

}  // namespace cairn
