// Why a solve did not converge, and what to try, in words.
#pragma once

#include "amg/solver/iteration.hpp"
#include "amg/solver/multigrid.hpp"

namespace cairn {

// What a method did, as in "broke down".
const char* symptom(Verdict verdict);

// Empty for a solve that converged. It blames the system only on evidence.
std::string cause_of(const Ending& ending, const Config& config, const System& system, const SystemMap& map,
                     const Multigrid& multigrid);

}  // namespace cairn
