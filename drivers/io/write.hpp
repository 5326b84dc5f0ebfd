// Vectors as a Matrix Market array.
#pragma once

#include <string>
#include <string_view>

#include "drivers/io/read.hpp"

namespace cairn {

// One column a vector, with the fewest digits that read back to the same bits. Rank 0 writes,
// holding one rank's rows at a time, and the file appears whole or not at all. Collective.
void write_vectors(const Comm& comm, const std::string& path, const Vectors& vectors,
                   std::string_view comment = {});

}  // namespace cairn
