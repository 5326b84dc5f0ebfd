// Counts iterations and says when a method should stop.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "amg/solver/policy/solve.hpp"

namespace cairn {

// Why a method hands control back.
enum class Stop { none, reached, refresh, limit, breakdown, diverged, stagnated, slow };

// Every `every` iterations, a method is stopped as slow if at that rate it needs more than `most_to_go`.
struct Review {
  int every = 0;  // 0 for never.
  int most_to_go = 0;
};

class Monitor {
 public:
  Monitor(int limit, std::function<void(std::string_view)> progress)
      : limit(limit), progress_(std::move(progress)) {}

  // From a true residual. The norms are in the inner product in force.
  void aim(double norm, double b_norm, double target);
  // Forgets the progress so far, for a new method or a new norm.
  void start_over();
  // Counts an iteration that ended with this estimate of the residual's norm. PCG also says by how much the
  // iteration lowered the square of the error's energy norm.
  Stop count(double norm, double energy_gain = 0);

  double norm() const { return norm_; }
  double target() const { return target_; }
  // How many times too large the last estimate is.
  double excess() const { return norm_ / target_; }
  int iterations() const { return static_cast<int>(history.size()); }

  int limit;
  int patience = policy::patience;
  Review review;
  std::vector<double> history;

 private:
  bool stalled(double norm);
  bool slow();

  std::function<void(std::string_view)> progress_;
  double norm_ = 0;
  double b_norm_ = 1;
  double target_ = 0;
  double least_ = 0;  // Of the norms. Zero until the first aim.
  // The last norm that counted as progress, and the energy gained in each half of the patience since.
  double mark_ = 0;
  int marked_at_ = 0;
  double early_gain_ = 0;
  double late_gain_ = 0;
  double reviewed_ = 0;  // The least norm at the last review.
  int reviewed_at_ = 0;
};

}  // namespace cairn
