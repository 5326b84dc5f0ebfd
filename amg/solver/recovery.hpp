// Runs a solve to its end: the first attempt, and whatever may cure its failure.
#pragma once

#include "amg/solver/best_iterate.hpp"
#include "amg/solver/multigrid.hpp"

namespace cairn {

const char* name_of(KrylovMethod method);

class Recovery {
 public:
  // Collective. x is the guess. All must outlive it. What it changes is added to `notes`.
  Recovery(const Context& context, Multigrid& multigrid, System& system, const Config& config,
           std::vector<std::string>& notes);

  // Collective. Leaves x converged, or else the best iterate, which is never worse than the guess. The
  // verdict is that of the last attempt, and the residual that of x.
  Ending solve();
  const Attempt& attempt() const { return attempt_; }
  // A batch may make the first attempt, under this monitor. `solve` follows unless that has converged.
  Monitor& monitor() { return monitor_; }
  void converged_in_batch(const Ending& ending) { record_pace(ending, 0); }

 private:
  void set_limits();
  void record_pace(const Ending& ending, int start);
  bool gains_by_rebuilding(int taken) const;
  bool may_lengthen_restart() const;
  bool may_strengthen_hierarchy() const;
  // Each returns whether it has changed something that is worth another attempt.
  bool cure(const Ending& ending, int taken);
  bool cure_precision(const Ending& ending);
  bool cure_slowness(const Ending& ending);
  bool basis_fits(int restart) const;
  void rebuild(const std::string& note);
  void note(const std::string& change, const Ending& ending);

  Multigrid& multigrid_;
  System& system_;
  const Config& config_;
  std::vector<std::string>& notes_;
  Monitor monitor_;
  BestIterate best_;
  Attempt attempt_;
  bool chosen_;  // The user has chosen the method.
  bool gmres_tried_ = false;
  bool out_of_cures_ = false;
};

}  // namespace cairn
