// The extremes over the rows of a level's matrices, for reports. Both calls are collective.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/ell.hpp"

namespace cairn {

RowRanges row_ranges(const DistMatrix& A);
RowRanges row_ranges(const Exec& exec, const Comm& comm, const EllMatrix& P);

}  // namespace cairn
