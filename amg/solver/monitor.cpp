#include "amg/solver/monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace cairn {

void Monitor::aim(double norm, double b_norm, double target) {
  norm_ = norm;
  b_norm_ = b_norm;
  target_ = target;
  if (least_ == 0) least_ = mark_ = reviewed_ = norm;
}

void Monitor::start_over() {
  least_ = early_gain_ = late_gain_ = 0;
  marked_at_ = reviewed_at_ = iterations();
}

Stop Monitor::count(double norm, double energy_gain) {
  norm_ = norm;
  history.push_back(norm / b_norm_);
  if (progress_) progress_(fmt::format("solve: iteration {}, residual {:.2e}", iterations(), history.back()));
  if (norm <= target_) return Stop::reached;
  if (!(norm < policy::divergence * least_)) return Stop::diverged;
  if (iterations() >= limit) return Stop::limit;
  least_ = std::min(least_, norm);
  (iterations() - marked_at_ <= patience / 2 ? early_gain_ : late_gain_) += energy_gain;
  if (stalled(norm)) return Stop::stagnated;
  return slow() ? Stop::slow : Stop::none;
}

bool Monitor::stalled(double norm) {
  if (norm < policy::least_gain * mark_) {
    mark_ = norm;
  } else if (iterations() - marked_at_ < patience) {
    return false;
  } else if (late_gain_ <= policy::least_energy_gain * early_gain_) {
    return true;
  }
  marked_at_ = iterations();
  early_gain_ = late_gain_ = 0;
  return false;
}

bool Monitor::slow() {
  if (review.every == 0 || iterations() - reviewed_at_ < review.every) return false;
  reviewed_at_ = iterations();
  const double gained = std::log(std::exchange(reviewed_, least_) / least_);
  const double to_go = std::min(review.most_to_go, limit - iterations());
  // With fewer iterations left than a review takes, a change would only lose what has been built up.
  return limit - iterations() >= review.every && std::log(least_ / target_) * review.every > gained * to_go;
}

}  // namespace cairn
