// One setup and one solve, as the commands that measure run them.
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "drivers/common/linear_system.hpp"

namespace cairn {

// Options by name, as text.
using Setting = std::map<std::string, std::string>;

// The options whose values are not the library's defaults.
Setting changed_from_defaults(const Options& options);

// The fullest rank's, in the memory that the solver worked in.
inline std::int64_t peak_bytes(const Statistics& statistics) {
  return statistics.device == "cpu" ? statistics.peak_host_bytes : statistics.peak_device_bytes;
}

struct Trial {
  Statistics statistics;
  SolveResult result;
  double wall_seconds = 0;  // This rank's, from the caller's A and b to the caller's x.

  double seconds() const { return statistics.setup_seconds + result.seconds; }
};

// Of `count` calls of `run`, which gives a Trial, the one with the median time. One more comes first, which
// grows the memory pool and loads the kernels.
template <class Run>
auto median_after_first(int count, const Run& run) {
  std::vector trials{run()};
  trials.resize(count);
  std::ranges::generate(trials, run);
  std::ranges::sort(trials, {}, &Trial::seconds);
  return trials[(count - 1) / 2];
}

// A solver with its system, which must outlive it. Every call is collective.
class Trials {
 public:
  Trials(MPI_Comm comm, const Options& options, const LinearSystem& system);
  void set(const std::string& name, const std::string& value) { solver_.set(name, value); }
  Trial run();
  // With the ledger's timers on.
  Trial run_timed();

 private:
  MPI_Comm comm_;
  const LinearSystem& system_;
  Array<double> x_;
  Solver solver_;
};

}  // namespace cairn
