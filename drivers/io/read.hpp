// Matrices and vectors from Matrix Market and hypre IJ files.
//
// Each rank reads a share of the bytes. All calls are collective, and a refusal is an Error on
// every rank that names the file, the line and the cause.
#pragma once

#include <string>
#include <vector>

#include "drivers/common/linear_system.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// One rank's rows of some vectors.
using Vectors = std::vector<Array<double>>;

constexpr int most_vectors = 1024;

struct MatrixRequest {
  RoomCheck check;     // Sees the size in the header before anything is allocated.
  int block_size = 0;  // The rows per node, if known,
  Global nodes = 0;    // or else the number of nodes, if known.
};

// Whole nodes are shared evenly. If their size is not known, no node of up to 6 rows is split. Columns
// ascend in each row, repeats are summed, and the diagonal is there and not zero.
LocalRows read_matrix(const Comm& comm, const std::string& path, const MatrixRequest& request = {});

// The number of rows that a file of vectors has.
Global count_rows(const Comm& comm, const std::string& path);

// A rank's share of each column of a file. `check` sees their rows and their values in all.
Vectors read_vectors(const Comm& comm, const std::string& path, const RowShare& share,
                     const RoomCheck& check = {});

}  // namespace cairn
