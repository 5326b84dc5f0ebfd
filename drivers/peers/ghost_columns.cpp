#include "drivers/peers/ghost_columns.hpp"

#include <iterator>

namespace cairn {

GhostColumns::GhostColumns(const LocalRows& A) {
  if (A.rows() == A.global_rows) return;
  std::ranges::copy_if(A.columns, std::back_inserter(columns_), [&](Global j) { return !owns(A, j); });
  std::ranges::sort(columns_);
  columns_.erase(std::unique(columns_.begin(), columns_.end()), columns_.end());
}

}  // namespace cairn
