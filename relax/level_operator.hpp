// A level's matrix in the form that the cycle and its smoother multiply by.
#pragma once

#include "relax/smoother.hpp"

namespace cairn {

// By blocks where the hints describe nodes, and else by entries.
DistOperator level_operator(const DistMatrix& A, const OperatorOptions& options, const LevelHints& hints);

// A times `scale` in fp64, for a Krylov method. It has one index per block if it stores whole blocks of
// `block_size`.
DistOperator exact_operator(const DistMatrix& A, double scale, int block_size);

}  // namespace cairn
