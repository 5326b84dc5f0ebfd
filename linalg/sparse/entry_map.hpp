// Puts a caller's rows in order, and remembers how, so that new values can follow without their pattern.
#pragma once

#include "linalg/sparse/csr.hpp"

namespace cairn {

// Where a matrix's values come from. Both arrays are empty when they are the caller's, as given.
struct EntryMap {
  Buffer<std::uint32_t> origins;  // The caller's positions, in the matrix's order.
  Buffer<Offset> places;          // With duplicates: origins[k] adds to entry places[k + 1] - 1.
};

// Throws Error if `origins` could not hold the positions of this many entries.
void require_mappable(Offset entries);

// Sorts each row of A's pattern and merges its duplicates. `origins` are the positions that the entries had
// before an earlier move, or empty. A's values are not touched.
EntryMap order_rows(const Exec& exec, Csr& A, Buffer<std::uint32_t> origins);

// The values of a matrix with `entries` entries. Duplicates are summed in the order given.
Buffer<double> mapped_values(const Exec& exec, const EntryMap& map, Buffer<double> given, Offset entries);

}  // namespace cairn
