#include "amg/solver/iteration.hpp"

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

Verdict verdict_for(Stop stop, const Residual& residual) {
  if (stop == Stop::limit) return Verdict::limit;
  if (stop == Stop::diverged && residual.norm > residual.b_norm) return Verdict::diverged;
  if (residual.norm <= policy::rounding_level * residual.rounding) return Verdict::rounding;
  if (stop == Stop::diverged) return Verdict::diverged;
  if (stop == Stop::slow) return Verdict::slow;
  return stop == Stop::breakdown ? Verdict::breakdown : Verdict::stagnated;
}

}  // namespace

Ending iterate(System& system, Krylov& method, Monitor& monitor) {
  monitor.start_over();
  Residual residual = method.load(system, true);
  double best = HUGE_VAL;
  int false_claims = 0;
  for (Stop stop = Stop::refresh;;) {
    const Excess excess(residual, system.tolerance());
    if (excess.plain <= 1 && excess.balanced <= 1) return {Verdict::converged, residual};
    if (!std::isfinite(residual.norm)) return {Verdict::diverged, residual};

    // The method's own residual fell, but the true one did not follow.
    const bool false_claim = excess.worst() > policy::least_true_gain * best &&
                             (stop == Stop::reached || excess.worst() > 3 * monitor.excess());
    false_claims = false_claim ? false_claims + 1 : 0;
    best = smaller(best, excess.worst());
    if (false_claims > policy::false_claims_allowed) stop = Stop::stagnated;
    if (monitor.iterations() >= monitor.limit) stop = Stop::limit;
    if (stop != Stop::refresh && stop != Stop::reached) return {verdict_for(stop, residual), residual};

    if (excess.plain <= 1 && !system.balanced()) {
      system.balance();
      monitor.start_over();
      residual = method.load(system, true);
    }
    const double norm = residual.own_norm;
    monitor.aim(norm, norm / residual.relative(), norm / (system.balanced() ? excess.worst() : excess.plain));
    system.x_changed();
    stop = method.run(system, monitor);
    residual = method.load(system, false);
  }
}

}  // namespace cairn
