// From a caller's rows to a DistMatrix.
#pragma once

#include <variant>

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

using IntegerBuffer = std::variant<Buffer<std::int32_t>, Buffer<std::int64_t>>;

// CSR with global columns, in any order and with duplicates.
struct RawRows {
  Index rows = 0;
  IntegerBuffer offsets;
  IntegerBuffer columns;
  Buffer<double> values;
};

// Collective. Keeps the arrays that it can use as they are. Throws Error for offsets out of order,
// columns out of range and missing diagonal entries.
DistMatrix assemble(const Exec& exec, const Comm& comm, RawRows raw);

}  // namespace cairn
