// Line Jacobi: x += omega M^-1 (b - A x), where M has A's entries along lines, and is diagonal elsewhere.
// Lines are found from the matrix alone, and end where a rank's rows do.
#pragma once

#include "relax/smoother.hpp"

namespace cairn {

template <class T>
std::unique_ptr<Smoother<T>> make_line_smoother(const DistMatrix& A, const DistOperator& packed,
                                                const SmootherOptions& options);

}  // namespace cairn
