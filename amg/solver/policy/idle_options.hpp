// Options that have no effect with the others given.
#pragma once

#include "amg/solver/policy/plan.hpp"

namespace cairn {

// Adds a note for each such option that `asked` does not leave at its default.
void note_idle_options(const Config& asked, Plan& plan);

}  // namespace cairn
