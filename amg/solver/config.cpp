#include "amg/solver/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cairn/error.hpp"

namespace cairn {

const OptionSpec& option_spec(const std::string& name) {
  const std::vector<OptionSpec>& specs = option_specs();
  const auto spec =
      std::find_if(specs.begin(), specs.end(), [&](const OptionSpec& each) { return each.name == name; });
  if (spec == specs.end()) throw Error(Fault::bad_input, fmt::format("unknown option '{}'", name));
  return *spec;
}

Config make_config(const std::map<std::string, std::string>& given) {
  Config config;
  for (const auto& [name, text] : given) option_spec(name).apply(config, text);
  return config;
}

}  // namespace cairn
