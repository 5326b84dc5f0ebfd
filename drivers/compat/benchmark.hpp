// One timed setup and solve, as both benchmark programs make it.
#pragma once

#include <string>

#include "drivers/compat/flags.hpp"
#include "drivers/compat/placed_system.hpp"

namespace cairn::compat {

// The slowest rank's.
struct Seconds {
  double wall = 0;
  double cpu = 0;
};

// Collective, and between barriers.
Seconds time_of(const Comm& world, const std::function<void()>& work);

struct Outcome {
  Statistics statistics;
  SolveResult result;
  Array<double> x;
  // Wall times start with the data where the solver runs. CPU times cover the copies too.
  Seconds setup;
  Seconds solve;
  double matrix_transfer = 0;  // The rest of each call's wall time: copying A in,
  double vector_transfer = 0;  // and b in and x out.
};

// Every call is collective.
class Benchmark {
 public:
  // `method` holds the program's own options; `additions` win over them.
  Benchmark(const Comm& world, std::string program, Options method, const Additions& additions);

  const Options& options() const { return options_; }
  // Solves from x = 0. `system` must outlive this object's last use.
  Outcome run(const PlacedSystem& system);
  // Builds the same hierarchy again, so that finding its row ranges is in no timer.
  std::string describe_hierarchy(const PlacedSystem& system);
  // Writes the JSON file, says what the run ran on and if it did not converge, and returns the exit status.
  int conclude(const Outcome& outcome, const std::map<std::string, double>& figures) const;

 private:
  const Comm& world_;
  std::string program_;
  std::string json_;
  Options options_;
  Solver solver_;
};

}  // namespace cairn::compat
