#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "amg/solver/config.hpp"
#include "cairn/cairn.hpp"

namespace cairn {

Options& Options::set(std::string_view name, std::string_view value) {
  const std::string key(name);
  const OptionSpec& spec = option_spec(key);
  Config config;
  spec.apply(config, std::string(value));
  // Whoever reads the values back finds 1000 for 1e3.
  given_[spec.name] = spec.whole_number ? spec.value(config) : std::string(value);
  return *this;
}

Options& Options::read(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw Error(Fault::bad_input, fmt::format("{}: cannot be read", path));
  Options changed = *this;
  try {
    const nlohmann::json whole = nlohmann::json::parse(file, nullptr, true, true);
    const nlohmann::json& object = whole.contains("options") ? whole["options"] : whole;  // Of a report.
    if (!object.is_object())
      throw Error(Fault::bad_input, "it must hold one object of option names and values");
    for (const auto& [name, value] : object.items()) {
      if (name == "multipass-sweeps" && value == "auto-gpu") {  // A value of format 1.
        changed.set(name, "auto");
      } else if (value.is_boolean()) {
        changed.set(name, value.get<bool>() ? "on" : "off");
      } else {
        changed.set(name, value.is_string() ? value.get<std::string>() : value.dump());
      }
    }
  } catch (const std::exception& error) {
    throw Error(Fault::bad_input, fmt::format("{}: {}", path, error.what()));
  }
  return *this = changed;
}

std::map<std::string, std::string> Options::values() const {
  std::map<std::string, std::string> all = given_;
  for (const OptionSpec& spec : option_specs()) all.try_emplace(spec.name, spec.default_value);
  return all;
}

std::vector<OptionInfo> Options::describe() {
  std::vector<OptionInfo> all;
  for (const OptionSpec& spec : option_specs()) {
    all.push_back({spec.name, spec.group, spec.help, spec.default_value, spec.choices});
  }
  return all;
}

}  // namespace cairn
