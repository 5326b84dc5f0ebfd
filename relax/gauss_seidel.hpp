// Hybrid Gauss-Seidel: in row order inside a rank, with ghosts fixed at the start of each sweep. A
// symmetric sweep is a forward pass and a backward one, with one halo exchange.
#pragma once

#include "relax/smoother.hpp"

namespace cairn {

// It keeps A's fp64 rows, and smooths with A times `scale`.
template <class T>
std::unique_ptr<Smoother<T>> make_gauss_seidel(const DistMatrix& A, double scale,
                                               const SmootherOptions& options);

}  // namespace cairn
