// The JSON that these commands read and write, so that one file alone compiles the library for it.
// Writing is collective, and rank 0's data counts.
#pragma once

#include "drivers/cli/json_report.hpp"
#include "drivers/model/predict.hpp"
#include "drivers/model/profile.hpp"

namespace cairn::model {

struct Forecast {
  std::string network_source;
  double capacity_bytes = 0;
  Global largest_side = 0;
  std::vector<Prediction> scales;
};

struct Figure {
  std::string name;
  double predicted = 0;
  double measured = 0;

  double error() const { return predicted == measured ? 0 : predicted / measured - 1; }
};

struct Comparison {
  std::string problem;
  Global side = 0;
  std::vector<Figure> figures;
  std::vector<LevelStatistics> levels;  // Of the real run.
};

// Throws Error with the path and the cause.
Machine read_machine(const std::string& path);
void write_machine(const Comm& world, const JsonArgument& file, const Machine& machine);

void write_profile(const Comm& world, const JsonArgument& file, const std::string& matrix,
                   const Options& options, const Profile& profile,
                   const std::vector<StageComparison>& stages);
void write_forecast(const Comm& world, const JsonArgument& file, const std::string& matrix,
                    const Options& options, const Machine& machine, const Forecast& forecast);
// `rehearsed_ranks` is 0 for real runs.
void write_comparisons(const Comm& world, const JsonArgument& file, const Machine& machine,
                       int rehearsed_ranks, const std::vector<Comparison>& comparisons);

}  // namespace cairn::model
