// Where a run's time goes, from the ledger.
#pragma once

#include "drivers/cli/ledger_summary.hpp"
#include "drivers/common/trial.hpp"
#include "drivers/model/limit.hpp"
#include "drivers/model/probes.hpp"

namespace cairn::model {

// Complete on rank 0.
struct Profile {
  Trial plain;  // Without timers.
  Trial timed;
  LedgerSummary ledger;     // Of the timed run.
  double wall_seconds = 0;  // Of the timed run: the mean over ranks, as in the ledger.
  SpaceRates rates;

  double booked_seconds() const;
  // The part of the measured bandwidth that the row's kernels reached.
  double bandwidth_share(const LedgerRow& row) const;
  TimeByLimit time_by_limit() const;
};

// Runs the system once to warm up, once plainly and once with timers. Collective.
Profile profile(const Comm& world, const Options& options, const LinearSystem& system);

// One stage, summed over levels.
struct StageComparison {
  std::string phase;
  std::string stage;
  double cpu_seconds = 0;
  double resident_seconds = 0;
  double copied_seconds = 0;  // With each kernel's operands copied in and its results copied out.
};

// Measures the copies on `device`, which `gpu` ran on. Collective; the result is rank 0's.
std::vector<StageComparison> compare(const Comm& world, const Profile& cpu, const Profile& gpu,
                                     const std::string& device);

}  // namespace cairn::model
