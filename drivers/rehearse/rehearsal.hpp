// Runs a whole job in this process, and then times chosen ranks alone against what they received.
#pragma once

#include "drivers/rehearse/rank_system.hpp"
#include "drivers/rehearse/tape.hpp"

namespace cairn::rehearsal {

struct RehearsedRank {
  int rank = 0;
  std::string role;              // Why it was chosen.
  Run run;                       // The median one.
  std::vector<LedgerRow> timed;  // Of another run, with the timers on.
};

struct Rehearsal {
  int ranks = 0;
  NetworkCost network;
  Options options;  // As they were in force.
  std::string device_note;
  std::vector<RehearsedRank> rehearsed;  // The slowest first.
  Run one_rank;
  bool weak = false;  // Whether the one rank had one rank's share, or else the whole problem.

  const Run& slowest() const { return rehearsed.front().run; }
  double efficiency() const { return one_rank.seconds() / slowest().seconds() / (weak ? 1 : ranks); }
};

// Throws Error unless `world` has one rank, and it can start so many.
void require_rehearsable(const Comm& world, int ranks);

// `self` has one rank. Throws Error if a rank alone does not give the bits that it gave in the whole job.
Rehearsal rehearse(const Comm& self, const MatrixArguments& matrix, Options options, int ranks,
                   const NetworkCost& network, const std::function<void(std::string_view)>& progress);

}  // namespace cairn::rehearsal
