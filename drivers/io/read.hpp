// Matrices and vectors from files of any form that docs/files.md lists.
//
// Each rank reads a share of the bytes. All calls are collective, and a refusal is an Error on
// every rank that names the file, the place and the cause.
#pragma once

#include "drivers/io/forms.hpp"

namespace cairn {

constexpr int most_vectors = 1024;

struct SystemRequest {
  RoomCheck check;          // Sees the size in the header before the matrix is allocated.
  int block_size = 0;       // If the user gave one.
  std::string coordinates;  // The path of their file, if there is one.
  bool with_rhs = false;    // Whether to read a right-hand side that the matrix's file holds.
};

struct LoadedSystem {
  // Columns ascend in each row, repeats are summed, and the diagonal is there and not zero.
  LocalRows A;
  Hints hints;
  Vectors b;                 // Empty if none was read.
  bool holds_guess = false;  // It is not read.
};

// Whole nodes are shared evenly. If their size is not known, no node of up to 6 rows is split.
LoadedSystem read_system(const Comm& comm, const std::string& path, const SystemRequest& request = {});

// A rank's share of each column of a file. `check` sees their rows and their values in all.
Vectors read_vectors(const Comm& comm, const std::string& path, Role role, const RowShare& share,
                     const RoomCheck& check = {});

// The same as a table.
DenseRows read_dense(const Comm& comm, const std::string& path, const RowShare& share);

}  // namespace cairn
