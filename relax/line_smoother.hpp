// Line Jacobi: x += omega M^-1 (b - A x), where M has A's entries along lines, and is diagonal elsewhere.
// Lines are found from the matrix alone, and end where a rank's rows do.
#pragma once

#include "relax/smoother.hpp"

namespace cairn {

// `links` are the strongest_links of A, or empty if they are still to be found.
template <class T>
std::unique_ptr<Smoother<T>> make_line_smoother(const DistMatrix& A, const DistOperator& packed,
                                                const SmootherOptions& options, Buffer<LineLinks> links);

}  // namespace cairn
