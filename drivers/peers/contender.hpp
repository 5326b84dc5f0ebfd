// A solver as the benchmark sees it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "linalg/exec/types.hpp"

namespace cairn {

struct StoppingRule {
  double tolerance = 0;
  int max_iterations = 0;
};

// What a solver says of its run. Zero stands for a figure that it cannot give.
struct RunReport {
  int iterations = 0;
  Offset peak_bytes = 0;  // The fullest rank's, A, b and x included.
  Offset pool_bytes = 0;  // As in Cairn's statistics.
  double grid_complexity = 0;
  double operator_complexity = 0;
  std::string remark;
};

// Holds A, b and x in its own format, where it runs. A run is prepare, setup, solve and finish, each
// collective and complete on return. After an exception the object is good only for destroying.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  // The names of the settings to try.
  virtual std::vector<std::string> settings() const = 0;
  // Not timed: chooses a setting and makes an empty solver.
  virtual void prepare(int setting, const StoppingRule& stop) = 0;
  virtual void setup() = 0;
  // From x = 0.
  virtual void solve() = 0;
  // Not timed: copies the answer to the host.
  virtual RunReport finish(std::span<double> x) = 0;
};

}  // namespace cairn
