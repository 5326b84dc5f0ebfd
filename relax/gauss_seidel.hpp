// Hybrid Gauss-Seidel: in row order inside a subdomain, with the other subdomains' values fixed for the pass
// and other ranks' for the sweep. A symmetric sweep is a forward pass and a backward one.
//
// On a CPU, a rank is one subdomain. On a device, a rank has subdomains of at most `subdomain_rows` rows, and
// a pass is one product and one launch for all of them.
#pragma once

#include "relax/smoother.hpp"

namespace cairn {

// It smooths with A times `scale`.
template <class T>
std::unique_ptr<Smoother<T>> make_gauss_seidel(const DistMatrix& A, double scale,
                                               const SmootherOptions& options);

}  // namespace cairn
