// Timing one solver on one matrix, by the same rules for all.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "drivers/peers/contender.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

struct Run {
  double setup_seconds = 0;
  double solve_seconds = 0;
  double relative_residual = 0;  // Recomputed by the benchmark.
  bool converged = false;
  RunReport outcome;
  std::optional<Error> failure;  // If set, there are no figures.

  double seconds() const { return setup_seconds + solve_seconds; }
};

struct SettingTrial {
  std::string setting;
  Run first;
  Run warm;  // The first again if the setting was tried once.
  StoppingRule stop;
};

struct Measurement {
  std::string solver;
  std::vector<SettingTrial> trials;
  int best = 0;              // Of the trials.
  std::vector<Run> repeats;  // Of the best setting. Empty if none converged.

  // The repeat with the median time, or else a run that shows what went wrong.
  const Run& result() const;
  // The least peak of a setting that converged; 0 if unknown.
  Offset leanest_bytes() const;
};

struct Rules {
  StoppingRule stop;
  int repeats = 3;
  // Tries every setting twice, so that loading its kernels does not count against it.
  bool warm_up = false;
};

// From a moment when all ranks are ready until the slowest is done.
double seconds_of(const Comm& world, const std::function<void()>& work);

struct Entrant {
  std::string name;
  std::function<std::unique_ptr<Contender>()> load;
  // Gives the relative residual of this rank's part of an answer.
  std::function<double(std::span<const double> x)> check;
  // Its PCG stops on an updated residual. If the true one is just too large, it may try a lower tolerance.
  bool may_tighten = false;
};

// Collective. Tries each setting, then repeats the fastest. A solver's Error is recorded, not thrown.
// `x` is room for this rank's part of an answer.
Measurement measure(const Comm& world, const Entrant& entrant, const Rules& rules, std::span<double> x);

}  // namespace cairn
