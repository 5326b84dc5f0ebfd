// Refusing a matrix for a fault in one of its rows.
#pragma once

#include <string>

#include "linalg/dist/partition.hpp"

namespace cairn {

inline constexpr Index no_row = INT32_MAX;

// Throws Error, naming this rank's `row` as counted from 1 in the whole matrix, unless it is no_row.
inline void refuse_row(const Partition& partition, Index row, const std::string& cause) {
  if (row == no_row) return;
  throw Error(Fault::bad_input, "row " + std::to_string(partition.first() + row + 1) + " " + cause);
}

}  // namespace cairn
