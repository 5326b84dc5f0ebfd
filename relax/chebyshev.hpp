// The steps of a Chebyshev smoother.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

namespace cairn {

// The inverse roots of the Chebyshev polynomial for the eigenvalues from highest * bottom / (degree + 1) up.
inline std::vector<double> chebyshev_steps(int degree, double highest, double bottom) {
  const double lowest = highest * bottom / (degree + 1);
  std::vector<double> steps;
  for (int k = 0; k < degree; ++k) {
    const double node = std::cos(std::numbers::pi * (k + 0.5) / degree);
    steps.push_back(2 / (highest + lowest + (highest - lowest) * node));
  }
  return steps;
}

}  // namespace cairn
