// Joins the diagonal and off-diagonal blocks of a rank's rows into one pattern with global columns.
#pragma once

#include "linalg/dist/assemble.hpp"

namespace cairn {

template <class Id>
struct JoinedRows {
  Buffer<Offset> ptr;
  Buffer<Id> columns;
  Buffer<std::uint32_t> origins;  // Each entry's position among the values of the two blocks.
};

// Id must hold every global column. A row whose two parts ascend ascends too. Throws Error for offsets out
// of order and columns outside their block.
template <class Id>
JoinedRows<Id> join_blocks(const Exec& exec, const Partition& partition, IntegerBuffer offsets,
                           IntegerBuffer columns, RawOffDiagonal off_diagonal);

}  // namespace cairn
