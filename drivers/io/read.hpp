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

// Rows are shared evenly. Columns ascend in each row, repeats are summed, and the diagonal is there
// and not zero. `check` sees the size in the header before anything is allocated.
LocalRows read_matrix(const Comm& comm, const std::string& path, const RoomCheck& check = {});

// The columns of a file, shared like the rows of A. `check` sees their rows and their values in all.
Vectors read_vectors(const Comm& comm, const std::string& path, const LocalRows& A,
                     const RoomCheck& check = {});

}  // namespace cairn
