// The benchmark's cases.
#pragma once

#include "drivers/problems/problems.hpp"

namespace cairn {

struct Case {
  std::string name;
  ProblemSpec spec;
};

std::vector<std::string> case_names();

// `text` is NAME, or NAME:N for N points along each axis. Without N the suite's own is multiplied by
// `scale`. Throws Error.
Case case_named(const std::string& text, double scale);

}  // namespace cairn
