#include "amg/solver/best_iterate.hpp"

#include <algorithm>

namespace cairn {

void BestIterate::consider(const Ending& ending) {
  last_ = system_.snapshot();
  if (!ending_) {
    system_.restore(best_);
    ending_ = {Verdict::limit, system_.measure()};
  }
  if (!(ending.residual.relative() < ending_->residual.relative())) return;
  best_ = last_;
  ending_ = ending;
}

void BestIterate::look_back(Krylov& method, std::span<const double> history) {
  const auto least = std::ranges::min_element(history);
  if (least == history.end() || *least >= policy::worth_replaying * ending_->residual.relative() ||
      *least >= policy::worth_replaying * history.back()) {
    return;
  }
  system_.restore(start_);
  Monitor monitor(static_cast<int>(least - history.begin()) + 1, nullptr);
  monitor.patience = monitor.limit;
  consider(iterate(system_, method, monitor));
}

void BestIterate::go_on_from_last() { system_.restore(start_ = last_); }

void BestIterate::go_on_from_best() { system_.restore(start_ = best_); }

}  // namespace cairn
