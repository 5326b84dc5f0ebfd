// Runs one method and gives the verdict, which rests on the true residual alone.
#pragma once

#include "amg/solver/krylov.hpp"

namespace cairn {

enum class Verdict { converged, limit, breakdown, diverged, stagnated, rounding };

struct Ending {
  Verdict verdict;
  double relative_residual;
};

// Converged means |r| <= tolerance |b|, and the same within a factor of ten when each row is divided
// by its size, so that a few huge rows cannot hide the rest. A method that diverges leaves x zero.
Ending iterate(System& system, Krylov& method, Monitor& monitor, double tolerance);

std::string explain(Verdict verdict);

}  // namespace cairn
