// The choice of the multigrid method.
#pragma once

#include "amg/methods/method.hpp"
#include "amg/solver/policy/plan.hpp"

namespace cairn {

// Settles the plan's method and block size. Throws Error if the block size does not fit the matrix.
void choose_method(Plan& plan);

// Both arguments must outlive the result.
std::unique_ptr<Method> make_method(const Plan& plan, const Geometry& geometry);

}  // namespace cairn
