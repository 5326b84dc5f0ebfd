// Commands described as data, so that one file alone compiles the parser.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "linalg/dist/comm.hpp"

namespace cairn {

struct Argument {
  // A bool is a flag, and a vector takes one value or more. An argument that is not given leaves
  // its target alone, and --help shows a number or text found there as the default.
  using Target = std::variant<bool*, int*, std::int64_t*, double*, std::string*, std::optional<std::string>*,
                              std::optional<double>*, std::vector<std::int64_t>*, std::vector<double>*,
                              std::vector<std::string>*>;

  std::string name;  // With its dashes.
  Target target;
  std::string help;
  std::string value_name;  // In --help. One that ends in FILE is checked: see file_arguments.hpp.
  std::string group = "Options";
  std::vector<std::string> choices;
  bool required = false;
  std::vector<std::string> keywords;  // Values that are not names of files.
  std::string continued_in;           // The output that may replace this input with a better version of it.
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;  // Ends the command's --help.
  std::vector<Argument> arguments;
  // Called on every rank after parsing; returns the exit status. It owns the arguments' targets,
  // by a captured shared_ptr.
  std::function<int(const Comm& world)> run;
};

// Runs the command that `arguments` name, or prints help. Throws Error on a wrong command line.
int dispatch(const Comm& world, const std::vector<std::string>& arguments,
             const std::vector<Command>& commands);

}  // namespace cairn
