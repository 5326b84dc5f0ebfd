// A matrix from a file, with what that file and others say about it. All calls are collective.
#pragma once

#include "drivers/io/read.hpp"

namespace cairn {

// A rank's share of the rows of a file of vectors.
DenseRows read_dense(const Comm& comm, const std::string& path, const RowShare& share);

// A and its hints. `coordinates` may be empty, and `block_size` is 0 unless the user gave it.
LinearSystem read_system(const Comm& comm, const std::string& path, const std::string& coordinates,
                         int block_size, const RoomCheck& check = {});

}  // namespace cairn
