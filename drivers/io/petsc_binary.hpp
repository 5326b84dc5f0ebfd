// PETSc's binary form: objects one after another, big-endian, with integers of 4 or 8 bytes.
//
//   Matrix   matrix_class, rows, columns, entries; each row's length; the columns; the values
//   Dense    matrix_class, rows, columns, -1; the values by rows
//   Vector   vector_class, rows; the values
#pragma once

#include "drivers/io/input_file.hpp"
#include "drivers/io/stored.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn::petsc_binary {

constexpr Global matrix_class = 1211216;
constexpr Global vector_class = 1211214;

bool recognises(const InputFile& file);
bool holds_sparse_matrix(const InputFile& file);

// The first sparse matrix. The first vector or dense matrix is b, and the second a guess. The block size
// comes from the .info file beside it. `comm` must outlive the results of both.
StoredSystem open_system(const Comm& comm, const InputFile& file);
// The columns of all vectors and dense matrices.
StoredVectors open_vectors(const Comm& comm, const InputFile& file, Global expected_rows);

}  // namespace cairn::petsc_binary
