// The columns of a rank's rows that other ranks own.
#pragma once

#include <algorithm>
#include <vector>

#include "drivers/common/linear_system.hpp"

namespace cairn {

inline bool owns(const LocalRows& A, Global column) {
  return column >= A.first_row && column < A.first_row + A.rows();
}

class GhostColumns {
 public:
  explicit GhostColumns(const LocalRows& A);

  // Distinct and ascending.
  const std::vector<Global>& all() const { return columns_; }
  Offset position(Global column) const {
    return std::ranges::lower_bound(columns_, column) - columns_.begin();
  }

 private:
  std::vector<Global> columns_;
};

}  // namespace cairn
