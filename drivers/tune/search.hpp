// The search for the cheapest setting within a time budget.
#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "drivers/common/trial.hpp"

namespace cairn::tuning {

// An option to vary. The first value is the one to beat.
struct Axis {
  std::string name;
  std::vector<std::string> values;
};

constexpr double failed_cost = std::numeric_limits<double>::infinity();

struct SearchProblem {
  std::vector<Axis> axes;
  // Measures a setting of every axis: its cost, or `failed_cost`.
  std::function<double(const Setting&)> cost;
  // The part of the budget that is spent, from 0 up.
  std::function<double()> spent;
};

// What the best setting loses when one option alone is changed: back to its first value if the search
// moved it, or else to the best other value tried.
struct Effect {
  std::string option;
  std::string value;
  std::string other_value;
  double loss = 0;  // 0.1 for 10%; infinite if that setting failed.
};

struct SearchResult {
  Setting changes;                                // Empty if nothing beat the first values.
  double cost = 0;                                // `failed_cost` if every setting failed.
  double first_cost = 0;                          // Of the first values, measured by turns with `cost`.
  std::vector<Effect> effects;                    // The largest first.
  std::vector<std::pair<Setting, double>> tried;  // The changes and the cost of each setting.
};

// Samples settings far apart, refines the best one option at a time, undoes changes that do not pay,
// and then measures the winner afresh against the first values. The same costs give the same search.
SearchResult search(const SearchProblem& problem);

}  // namespace cairn::tuning
