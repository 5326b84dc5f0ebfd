// From a caller's rows to a DistMatrix.
#pragma once

#include <optional>
#include <variant>

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/entry_map.hpp"

namespace cairn {

using IntegerBuffer = std::variant<Buffer<std::int32_t>, Buffer<std::int64_t>>;

// The entries of some rows in other ranks' columns.
struct RawOffDiagonal {
  IntegerBuffer offsets;  // May be empty if `columns` is.
  IntegerBuffer columns;  // Positions in `global_columns`.
  Buffer<Global> global_columns;
};

// CSR with global columns, in any order and with duplicates.
struct RawRows {
  Index rows = 0;
  IntegerBuffer offsets;
  IntegerBuffer columns;
  Buffer<double> values;
  // With this, `columns` count from the rank's first row, and this block's values follow the others.
  std::optional<RawOffDiagonal> off_diagonal = std::nullopt;
};

// Puts new arrays in the place of offsets and columns that count from 1.
void count_from_zero(const Exec& exec, RawRows& raw);

struct Assembly {
  DistMatrix A;
  EntryMap map;
};

// Collective. Keeps the arrays that it can use as they are. Throws Error for offsets out of order,
// columns out of range and missing diagonal entries.
Assembly assemble_with_map(const Exec& exec, const Comm& comm, RawRows raw);
inline DistMatrix assemble(const Exec& exec, const Comm& comm, RawRows raw) {
  return assemble_with_map(exec, comm, std::move(raw)).A;
}

// Collective. Replaces the matrix by one in `exec` with new values, which are in the order of those first
// given.
void reassemble(const Exec& exec, Assembly& assembly, Buffer<double> values);

}  // namespace cairn
