// Coarse matrices without their smallest couplings.
//
// Convection coarsens slowly, and each Galerkin product widens the rows further, with entries that are nearly
// all tiny. Those are added to the diagonal, which keeps the row sums (Manteuffel, Ruge and Southworth,
// 2018). The result is not symmetric, and its pattern depends on the values.
#pragma once

#include "amg/methods/method.hpp"

namespace cairn {

// Collective. Moves each coupling of less than `share` times its row's largest to the diagonal.
DistMatrix sparsify(const DistMatrix& A, double share);

// `transfer`, with that done to its coarse matrix.
std::unique_ptr<Transfer> sparsified(std::unique_ptr<Transfer> transfer, double share);

}  // namespace cairn
