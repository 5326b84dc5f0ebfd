// Every solver option as an argument, and --config.
#pragma once

#include <map>

#include "cairn/cairn.hpp"
#include "drivers/cli/command_line.hpp"

namespace cairn {

class SolverArguments {
 public:
  // This object must then stay where it is.
  void add_to(Command& command);
  // After add_to: lets --null-space name a file of vectors too, which the command must then declare.
  void allow_null_space_file(Command& command);
  // Empty unless one was named.
  std::string null_space_path() const;
  const std::string& config_path() const { return config_; }
  bool on_command_line(const std::string& name) const { return values_.at(name).has_value(); }
  // `defaults` with keep-pool on, then the --config file, then the command line. Collective.
  Options options(const Comm& world, Options defaults = {}) const;

 private:
  std::string config_;
  std::string null_space_;
  std::vector<std::string> null_space_keywords_;
  std::map<std::string, std::optional<std::string>> values_;
};

}  // namespace cairn
