#include "amg/solver/iteration.hpp"

#include <cmath>

namespace cairn {
namespace {

constexpr double balanced_slack = 10;
constexpr int false_claims_allowed = 3;

// How many times too large the residual is.
struct Excess {
  double plain;
  double balanced;

  Excess(const Residual& r, double tolerance)
      : plain(r.norm / r.b_norm / tolerance),
        balanced(r.balanced_norm / r.balanced_b_norm / (balanced_slack * tolerance)) {}
  double worst() const { return larger(plain, balanced); }
};

Verdict verdict_for(Stop stop, const Residual& residual) {
  if (stop == Stop::limit) return Verdict::limit;
  if (stop == Stop::diverged) return Verdict::diverged;
  if (residual.norm <= 4 * residual.rounding && residual.norm < 1e-3 * residual.b_norm)
    return Verdict::rounding;
  return stop == Stop::breakdown ? Verdict::breakdown : Verdict::stagnated;
}

}  // namespace

Ending iterate(System& system, Krylov& method, Monitor& monitor, double tolerance) {
  tolerance = larger(tolerance, 1e-300);
  monitor.start_over();
  Residual residual = method.load(system, true);
  double best = HUGE_VAL;
  int false_claims = 0;
  for (Stop stop = Stop::refresh;;) {
    const Excess excess(residual, tolerance);
    if (excess.plain <= 1 && excess.balanced <= 1)
      return {Verdict::converged, residual.norm / residual.b_norm};
    if (!std::isfinite(residual.norm) || (stop == Stop::diverged && residual.norm > residual.b_norm)) {
      system.forget_x();
      return {Verdict::diverged, 1};
    }

    // The method's own residual fell, but the true one did not follow.
    const bool false_claim = excess.worst() > 0.7 * best && excess.worst() > 3 * monitor.excess();
    false_claims =
        false_claim || (stop == Stop::reached && excess.worst() > 0.7 * best) ? false_claims + 1 : 0;
    best = smaller(best, excess.worst());
    if (false_claims > false_claims_allowed) stop = Stop::stagnated;
    if (monitor.iterations() >= monitor.limit) stop = Stop::limit;
    if (stop != Stop::refresh && stop != Stop::reached)
      return {verdict_for(stop, residual), residual.norm / residual.b_norm};

    if (excess.plain <= 1 && !system.balanced()) {
      system.balance();
      monitor.start_over();
      residual = method.load(system, true);
    }
    const double norm = system.balanced() ? residual.balanced_norm : residual.norm;
    monitor.aim(norm, system.balanced() ? residual.balanced_b_norm : residual.b_norm,
                norm / (system.balanced() ? excess.worst() : excess.plain));
    system.x_changed();
    stop = method.run(system, monitor);
    residual = method.load(system, false);
  }
}

std::string explain(Verdict verdict) {
  switch (verdict) {
    case Verdict::limit:
      return "the iteration limit was reached";
    case Verdict::breakdown:
      return "the method broke down: the matrix may be indefinite, or singular with no solution";
    case Verdict::diverged:
      return "the iteration diverged: the system may have no solution, or may not suit AMG";
    case Verdict::stagnated:
      return "the residual stagnated: the system may have no solution, or may not suit AMG";
    case Verdict::rounding:
      return "the residual is at the level of rounding errors, so the tolerance cannot be met in fp64";
    default:
      return "";
  }
}

}  // namespace cairn
