// The performance model. docs/modelling.md gives its equations.
#pragma once

#include "drivers/model/cost_fit.hpp"
#include "drivers/model/machine.hpp"
#include "drivers/model/outline.hpp"

namespace cairn::model {

inline constexpr int most_predicted_ranks = 100000;

// Times, memory and traffic are the busiest rank's.
struct Prediction {
  int ranks = 0;
  Outline levels;
  int iterations = 0;
  TimeByLimit setup;
  TimeByLimit solve;
  double peak_bytes = 0;
  double messages_per_cycle = 0;
  double message_bytes_per_cycle = 0;

  TimeByLimit all() const { return setup + solve; }
};

// For one problem and one set of options, at any size and on any number of ranks.
class Predictor {
 public:
  // Solves a few small samples on the host, on this rank alone, unless the machine's own will do.
  // `machine` must outlive the object.
  Predictor(const Machine& machine, const ProblemSpec& spec, int fewest_ranks, const Options& options);

  Prediction predict(const GridSpec& grid, int ranks) const;
  // The side of the largest cube of points that one rank can solve in so many bytes.
  Global largest_side(double bytes) const;

 private:
  const Sample& nearest_sample(double rows) const;
  int iterations(double rows) const;
  double peak_bytes(const Outline& levels) const;
  void add_kernels(const Sample& sample, Prediction& prediction) const;
  void add_messages(Prediction& prediction) const;

  const Machine& machine_;
  ProblemSpec spec_;
  Config config_;
  CostFit costs_;
  std::vector<Sample> samples_;  // By ascending size.
};

}  // namespace cairn::model
