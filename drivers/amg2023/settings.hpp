// The command line of amg2023.
#pragma once

#include <optional>

#include "cairn/cairn.hpp"
#include "drivers/compat/flags.hpp"

namespace cairn::amg2023 {

struct Settings {
  int problem = 1;
  Triple points{10, 10, 10};
  std::optional<Triple> ranks;
  bool print_stats = false;
  bool print_history = false;
  bool print_system = false;
  Options method;               // Cairn's defaults, but for the flags that both problems heed.
  std::string restart = "100";  // This and the next are for problem 1,
  std::optional<std::string> max_row_sum;
  std::optional<std::string> aggressive_levels;  // and this for problem 2.
  compat::Additions additions;
};

// The flags write into `settings`.
std::vector<compat::Flag> flags_of(Settings& settings);

Options method_of(const Settings& settings);

}  // namespace cairn::amg2023
