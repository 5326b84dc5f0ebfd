// The best x of a solve that is failing. A solve that succeeds at once pays only for a copy of its guess.
#pragma once

#include "amg/solver/iteration.hpp"

namespace cairn {

// Every call is collective.
class BestIterate {
 public:
  // x is the guess, and the start of the first run.
  explicit BestIterate(System& system) : system_(system), best_(system.snapshot()), start_(best_) {}

  // After a run that has failed: keeps x if it is the best so far.
  void consider(const Ending& ending);
  // The run's own residuals were `history`. If an earlier iterate was clearly better than its last, this
  // repeats the run up to there: the same steps give the same bits, so nothing had to be saved on the way.
  void look_back(Krylov& method, std::span<const double> history);

  // These set x, for the next run or for the caller.
  void go_on_from_last();
  void go_on_from_best();
  const Ending& best() const { return *ending_; }

 private:
  System& system_;
  Snapshot best_;
  Snapshot start_;  // Of the last run.
  Snapshot last_;
  std::optional<Ending> ending_;  // Of `best_`. The guess is measured only once a run has failed.
};

}  // namespace cairn
