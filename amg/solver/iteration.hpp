// Runs one method and gives the verdict, which rests on the true residual alone.
#pragma once

#include "amg/solver/krylov.hpp"

namespace cairn {

enum class Verdict { converged, limit, breakdown, diverged, stagnated, slow, rounding, inconsistent };

struct Ending {
  Verdict verdict;
  Residual residual;
};

// Converged means |r| <= tolerance |b| in exact arithmetic, and the same within a factor of ten when each row
// is divided by its size, so that a few huge rows cannot hide the rest.
Ending iterate(System& system, Krylov& method, Monitor& monitor);

// The same for up to batch_width systems at once. It gives the endings of those that converge. Any other
// leaves the batch with its last iterate, for `iterate` to go on from.
std::vector<std::optional<Ending>> iterate_together(std::vector<BatchKrylov::Member> members,
                                                    BatchKrylov& method);

}  // namespace cairn
