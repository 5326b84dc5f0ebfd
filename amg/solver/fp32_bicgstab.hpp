// BiCGStab with fp32 vectors and A, in which only x is fp64. Its dot products ride on the passes that it
// needs anyway. The residual drifts from the true one, so the method starts again from that each time it has
// gained several digits.
#pragma once

#include "amg/solver/krylov.hpp"

namespace cairn {

// The cycle's finest matrix must have full fp32 values. Collective.
std::unique_ptr<Krylov> make_fp32_bicgstab(Cycle<float>& M);

}  // namespace cairn
