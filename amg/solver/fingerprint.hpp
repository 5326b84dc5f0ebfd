// Tells whether an update has changed anything.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// A hash of this rank's values and their positions. Not collective.
std::uint64_t fingerprint(const DistMatrix& A);

}  // namespace cairn
