// The command line of amg2006.
#pragma once

#include <optional>

#include "drivers/amg2006/semi_structured.hpp"
#include "drivers/compat/flags.hpp"
#include "drivers/problems/problems.hpp"

namespace cairn::amg2006 {

// A flag that was not given leaves its optional empty.
struct Settings {
  std::optional<Problem> cube;  // Empty for the semi-structured problem.
  std::optional<Triple> ranks;
  std::optional<Triple> points;
  std::optional<std::array<double, 3>> coefficients;
  std::optional<std::string> input;
  std::optional<Triple> refine;
  std::optional<Triple> blocks;
  std::optional<Load> load;
  int solver = 0;
  bool print_stats = false;
  bool print_system = false;
  compat::Additions additions;
};

// The flags write into `settings`.
std::vector<compat::Flag> flags_of(Settings& settings);
// Throws Error on a word that is no flag, and on a value that is missing or out of range.
Settings parse_settings(const std::vector<std::string>& arguments);
// The flags given that have no effect on the problem chosen.
std::vector<std::string> idle_flags(const Settings& settings);

// What -solver selects.
Options method_of(int solver);

}  // namespace cairn::amg2006
