// Writing vectors and systems. Rank 0 writes, holding one rank's part at a time, and a file appears whole
// or not at all. All calls are collective.
#pragma once

#include <string>
#include <string_view>

#include "drivers/io/stored.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// In PETSc's binary form if the path ends in .petsc, and NumPy's if in .npy. Otherwise as a Matrix Market
// array with one column per vector, the comment, and the fewest digits that read back to the same bits.
void write_vectors(const Comm& comm, const std::string& path, const Vectors& vectors,
                   std::string_view comment = {});

// A and then b, if there is one, in PETSc's binary form. Several right-hand sides make a dense matrix.
// Integers have 8 bytes only if 4 are too few.
void write_petsc_system(const Comm& comm, const std::string& path, const LocalRows& A, const Vectors& b);

}  // namespace cairn
