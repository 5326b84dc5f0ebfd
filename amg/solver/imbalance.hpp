// How far a matrix's rows, or its columns, sum to less than zero.
#pragma once

#include <cmath>

#include "amg/solver/policy/map.hpp"
#include "linalg/exec/types.hpp"

namespace cairn {

// A negative sum, taken over its diagonal entry, falls short by this share of its terms if they have opposite
// signs.
CAIRN_HD double shortfall(double sum) { return sum > -HUGE_VAL ? -sum / (2 - sum) : 1; }

struct Imbalance {
  double mean = 0;  // Of the shortfalls.
  bool locally_strong = false;

  bool widespread() const { return mean >= policy::imbalance_to_scale; }
  bool matters() const { return widespread() || locally_strong; }
  bool cured_by(const Imbalance& left) const { return left.mean <= policy::imbalance_left * mean; }
};

}  // namespace cairn
