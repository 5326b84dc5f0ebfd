#include "amg/solver/monitor.hpp"

#include <fmt/format.h>

namespace cairn {

void Monitor::aim(double norm, double b_norm, double target) {
  norm_ = norm;
  b_norm_ = b_norm;
  target_ = target;
  if (best_ == 0) best_ = norm;
}

void Monitor::start_over() {
  best_ = 0;
  best_at_ = iterations();
}

Stop Monitor::count(double norm) {
  norm_ = norm;
  history.push_back(norm / b_norm_);
  if (progress_) progress_(fmt::format("solve: iteration {}, residual {:.2e}", iterations(), history.back()));
  if (norm <= target_) return Stop::reached;
  if (!(norm < 1e8 * best_)) return Stop::diverged;
  if (iterations() >= limit) return Stop::limit;
  if (norm < 0.9 * best_) {
    best_ = norm;
    best_at_ = iterations();
  }
  return iterations() - best_at_ >= patience ? Stop::stagnated : Stop::none;
}

}  // namespace cairn
