// The order of one rank's rows. No call is collective.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// How many of a vector's cache sectors a run of consecutive nodes reads, per coupling, from a sample of such
// runs. It is 1 if no two couplings share a sector, and under 0.1 for a grid in its natural order.
double scatter_of(const DistMatrix& A, int block_size);

// The old position of each row, in an order in which neighbours are near each other: small clusters, which
// fit the first cache, follow each other in breadth-first layers, which bound the distance between coupled
// rows. Within a layer they are grouped into larger clusters, from which the coarse levels inherit their
// locality.
Buffer<std::uint32_t> local_order(const DistMatrix& A, int block_size);

}  // namespace cairn
