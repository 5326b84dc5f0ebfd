#include "amg/solver/iteration.hpp"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

// How many times too large the residual is.
struct Excess {
  double plain;
  double balanced;

  Excess(const Residual& r, double tolerance)
      : plain((r.norm + r.error) / r.b_norm / tolerance),
        balanced(r.balanced_norm / r.balanced_b_norm / (policy::balanced_slack * tolerance)) {}
  double worst() const { return larger(plain, balanced); }
};

// Follows one run from each true residual to the next.
class Judge {
 public:
  Judge(System& system, Monitor& monitor) : system_(system), monitor_(monitor) { monitor.start_over(); }

  // The end of the run, if it has come with this stop and the residual that followed.
  std::optional<Ending> after(Stop stop, const Residual& residual);
  // Otherwise: whether only the balanced norm is still too large, and the method does not yet work in it.
  bool wants_balance() const { return excess_.plain <= 1 && !system_.balanced(); }
  // Prepares the monitor and the system for the method to go on.
  void aim(const Residual& residual);

 private:
  System& system_;
  Monitor& monitor_;
  struct {
    double plain = 0;
    double worst = 0;
  } excess_;
  double best_ = HUGE_VAL;
  int false_claims_ = 0;
};

Verdict verdict_for(Stop stop, const Residual& residual) {
  if (stop == Stop::limit) return Verdict::limit;
  if (stop == Stop::diverged && residual.norm > residual.b_norm) return Verdict::diverged;
  if (residual.norm <= policy::rounding_level * residual.rounding) return Verdict::rounding;
  if (stop == Stop::diverged) return Verdict::diverged;
  if (stop == Stop::slow) return Verdict::slow;
  return stop == Stop::breakdown ? Verdict::breakdown : Verdict::stagnated;
}

std::optional<Ending> Judge::after(Stop stop, const Residual& residual) {
  const Excess excess(residual, system_.tolerance());
  if (excess.plain <= 1 && excess.balanced <= 1) return Ending{Verdict::converged, residual};
  if (!std::isfinite(residual.norm)) return Ending{Verdict::diverged, residual};

  // The method's own residual fell, but the true one did not follow.
  const bool false_claim = excess.worst() > policy::least_true_gain * best_ &&
                           (stop == Stop::reached || excess.worst() > 3 * monitor_.excess());
  false_claims_ = false_claim ? false_claims_ + 1 : 0;
  best_ = smaller(best_, excess.worst());
  if (false_claims_ > policy::false_claims_allowed) stop = Stop::stagnated;
  if (monitor_.iterations() >= monitor_.limit) stop = Stop::limit;
  if (stop != Stop::refresh && stop != Stop::reached) return Ending{verdict_for(stop, residual), residual};
  excess_ = {excess.plain, excess.worst()};
  return std::nullopt;
}

void Judge::aim(const Residual& residual) {
  const double norm = residual.own_norm;
  monitor_.aim(norm, norm / residual.relative(), norm / (system_.balanced() ? excess_.worst : excess_.plain));
  system_.x_changed();
}

}  // namespace

Ending iterate(System& system, Krylov& method, Monitor& monitor) {
  Judge judge(system, monitor);
  Residual residual = method.load(system, true);
  for (Stop stop = Stop::refresh;;) {
    if (const std::optional<Ending> ending = judge.after(stop, residual)) return *ending;
    if (judge.wants_balance()) {
      system.balance();
      monitor.start_over();
      residual = method.load(system, true);
    }
    judge.aim(residual);
    stop = method.run(system, monitor);
    residual = method.load(system, false);
  }
}

std::vector<std::optional<Ending>> iterate_together(std::vector<BatchKrylov::Member> members,
                                                    BatchKrylov& method) {
  std::vector<std::optional<Ending>> converged(members.size());
  std::vector<Judge> judges;
  for (BatchKrylov::Member& member : members) {
    judges.emplace_back(*member.system, *member.monitor);
    member.stop = Stop::refresh;
  }
  members.resize(batch_width);
  for (bool afresh = true;; afresh = false) {
    for (const int n : below(static_cast<int>(judges.size()))) {
      if (members[n].system == nullptr) continue;
      const Residual residual = method.load(n, *members[n].system, afresh);
      const std::optional<Ending> ending = judges[n].after(members[n].stop, residual);
      if (ending && ending->verdict == Verdict::converged) converged[n] = ending;
      if (ending || judges[n].wants_balance()) {
        members[n] = {};
      } else {
        judges[n].aim(residual);
      }
    }
    if (std::ranges::none_of(members, &BatchKrylov::Member::system)) return converged;
    method.run(members);
  }
}

}  // namespace cairn
