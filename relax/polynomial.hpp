// Jacobi, l1-Jacobi and Chebyshev: each is a few steps x += tau W (b - A x) with a diagonal W.
#pragma once

#include "relax/smoother.hpp"

namespace cairn {

template <class T>
std::unique_ptr<Smoother<T>> make_polynomial_smoother(const DistMatrix& A, const DistOperator& packed,
                                                      const SmootherOptions& options);

}  // namespace cairn
