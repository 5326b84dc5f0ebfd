// A level's matrix in the form that the cycle and its smoother multiply by.
#pragma once

#include "relax/smoother.hpp"

namespace cairn {

// By blocks where the hints describe nodes, and else by entries.
DistOperator level_operator(const DistMatrix& A, const OperatorOptions& options, const LevelHints& hints);

}  // namespace cairn
