// The header of a .npy file.
#pragma once

#include "drivers/io/binary_array.hpp"

namespace cairn {

struct NpyArray {
  BinaryArray values;
  std::vector<Global> shape;
  Storage storage;
};

bool is_npy(const InputFile& file);

// Throws Error unless it holds integers or reals.
NpyArray read_npy(const InputFile& file);

// The characters of an array that is one string.
std::string read_npy_text(const InputFile& file);

// An array of one or two dimensions. `comm` must outlive the result.
StoredVectors npy_vectors(const Comm& comm, const InputFile& file, Global expected_rows);

}  // namespace cairn
