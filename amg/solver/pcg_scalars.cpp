#include "amg/solver/pcg_scalars.hpp"

#include <cmath>

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

// A square of the norm that is less than this share of the one before has been lost to cancellation.
constexpr double least_resolved_fall = 1e-13;

struct BeginStretch {
  PcgScalars* scalars;
  PcgStretch stretch;

  CAIRN_HD void operator()(Index /*only*/) const {
    PcgScalars s = stretch.keeps_direction ? *scalars : PcgScalars{};
    s.stretch = stretch;
    s.step = 0;
    s.replaced = true;
    s.broken = false;
    s.ends = stretch.idle;
    *scalars = s;
  }
};

struct ChooseDirection {
  PcgScalars* scalars;
  int systems;
  const double* sums;

  CAIRN_HD void operator()(Index n) const {
    PcgScalars s = scalars[n];
    if (s.ends) return;
    const double rz = sums[r_z * systems + n];
    const double gain = s.rz == 0 ? 1 : rz / s.rz;
    // If replacing the residual has set back the error's energy, the old direction would do harm.
    const bool afresh = s.rz == 0 || (s.replaced && gain > smaller(2 * s.gain, 1.0));
    s.beta = afresh ? 0 : (s.stretch.flexible ? -s.alpha * sums[q_z * systems + n] : rz) / s.rz;
    s.step_taken = s.step;
    s.step = 0;
    s.rz = rz;
    s.gain = gain;
    s.replaced = false;
    s.broken = !(s.stretch.sign * rz > 0);
    scalars[n] = s;
  }
};

struct ChooseStep {
  PcgScalars* scalars;
  int systems;
  const double* sums;

  CAIRN_HD void operator()(Index n) const {
    PcgScalars s = scalars[n];
    if (s.ends) return;
    const double pq = sums[p_q * systems + n];
    const double rr = sums[r_r * systems + n];
    const double rq = sums[r_q * systems + n];
    const double qq = sums[q_q * systems + n];
    s.ends = s.broken = s.broken || !(s.stretch.sign * pq > 0);
    if (!s.broken) {
      const auto square_after = [&](double alpha) { return rr - 2 * alpha * rq + alpha * alpha * qq; };
      s.alpha = s.rz / pq;
      // The step that leaves the least residual is taken only if it saves an iteration. Up to twice CG's
      // own, it still lowers the error's energy. The next direction could not be conjugate, so none is kept.
      const double least = rq / qq;
      const double wanted = s.stretch.target * s.stretch.target;
      if (square_after(s.alpha) > wanted && square_after(least) < wanted &&
          fabs(least - s.alpha) < fabs(s.alpha)) {
        s.alpha = least;
        s.gain = 0;
      }
      s.step = s.alpha * s.stretch.unit;
      const double next = square_after(s.alpha);
      const bool cancelled = next < least_resolved_fall * rr;
      s.estimate = sqrt(cancelled ? least_resolved_fall * rr : next);
      s.stretch.highest = larger(s.stretch.highest, s.estimate);
      s.ends = cancelled || s.estimate <= s.stretch.target || s.estimate < s.stretch.fall * s.stretch.highest;
    }
    scalars[n] = s;
  }
};

Work one_thread_each(int systems) { return {systems, 2 * Offset{sizeof(PcgScalars)} * systems}; }

}  // namespace

void begin_stretch(const Exec& exec, PcgScalars* scalars, const PcgStretch& stretch) {
  for_each(exec, one_thread_each(1), BeginStretch{scalars, stretch});
}

void choose_direction(const Exec& exec, PcgScalars* scalars, int systems, const double* sums) {
  for_each(exec, one_thread_each(systems), ChooseDirection{scalars, systems, sums});
}

void choose_step(const Exec& exec, PcgScalars* scalars, int systems, const double* sums) {
  for_each(exec, one_thread_each(systems), ChooseStep{scalars, systems, sums});
}

}  // namespace cairn
