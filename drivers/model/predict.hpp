// The performance model. docs/modelling.md gives its equations.
#pragma once

#include "drivers/model/choices.hpp"
#include "drivers/model/cost_fit.hpp"
#include "drivers/model/machine.hpp"
#include "drivers/model/spread.hpp"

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
  double collectives = 0;  // Of the setup and the solve.

  TimeByLimit all() const { return setup + solve; }
};

// For one problem and one set of options, at any size and on any number of ranks. It solves small samples on
// the host as it needs them, on this rank alone.
class Predictor {
 public:
  // `machine` must outlive the object.
  Predictor(const Machine& machine, const ProblemSpec& spec, const Options& options);

  Prediction predict(const GridSpec& grid, int ranks);
  // The side of the largest cube of points that one rank can solve in so many bytes.
  Global largest_side(double bytes);

 private:
  // The samples that are coarsened in one way.
  struct Basis {
    Options options;              // That solve a sample in that way on the host.
    Config config;                // The user's, with that way fixed.
    std::vector<Sample> samples;  // By ascending size.
    std::optional<SpreadSample> spread;
  };

  Basis& basis_for(double rows);
  void add_kernels(const Sample& sample, Prediction& prediction) const;
  void add_overheads(const Sample& sample, const SpreadSample& spread, Prediction& prediction) const;

  const Machine& machine_;
  ProblemSpec spec_;
  Options options_;
  CostFit costs_;
  Choices choices_;
  std::vector<double> visits_;
  std::map<Setting, Basis> bases_;
};

}  // namespace cairn::model
