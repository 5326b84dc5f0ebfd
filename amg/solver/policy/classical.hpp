// The defaults of classical AMG.
#pragma once

#include "amg/methods/classical.hpp"
#include "amg/solver/policy/plan.hpp"

namespace cairn {

// Whether the smoother is left to the policy.
bool chooses_smoother(const Config& config);

// Makes the choices that depend on the finest matrix alone.
void choose_classical(Plan& plan);

// The settings for the last of the levels built so far.
ClassicalSettings classical_settings(const Plan& plan, const std::vector<LevelSize>& levels);

}  // namespace cairn
