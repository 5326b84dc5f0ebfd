// Counts iterations and says when a method should stop.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace cairn {

// Why a method hands control back.
enum class Stop { none, reached, refresh, limit, breakdown, diverged, stagnated };

class Monitor {
 public:
  Monitor(int limit, std::function<void(std::string_view)> progress)
      : limit(limit), progress_(std::move(progress)) {}

  // From a true residual. The norms are in the inner product in force.
  void aim(double norm, double b_norm, double target);
  // Forgets the best residual so far, for a new method or a new norm.
  void start_over();
  // Counts an iteration that ended with this estimate of the residual's norm.
  Stop count(double norm);

  double norm() const { return norm_; }
  // How many times too large the last estimate is.
  double excess() const { return norm_ / target_; }
  int iterations() const { return static_cast<int>(history.size()); }

  int limit;
  int patience = 100;  // Iterations without a tenth gained before it gives up.
  std::vector<double> history;

 private:
  std::function<void(std::string_view)> progress_;
  double norm_ = 0;
  double b_norm_ = 1;
  double target_ = 0;
  double best_ = 0;
  int best_at_ = 0;
};

}  // namespace cairn
