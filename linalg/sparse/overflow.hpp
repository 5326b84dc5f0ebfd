// Runs a table kernel until no row overflows: rows that do are run again with larger tables.
#pragma once

#include "linalg/exec/buffer.hpp"
#include "linalg/exec/team.hpp"

namespace cairn {

// The rows of one attempt, and where the kernel lists those that overflowed.
struct PendingRows {
  Offset count;
  Offset growth;           // Multiplies the tables' first capacities.
  Span<const Index> rows;  // Empty for all rows.
  Span<Index> failed;      // A count, then the rows.

  CAIRN_HD Index row(Offset i) const { return rows.empty() ? static_cast<Index>(i) : rows[i]; }
  template <class Team>
  CAIRN_HD void fail(const Team& team, Index i) const {
    if (team.leads()) failed[1 + atomic_add(failed[0], 1)] = i;
  }
  // No row has more entries than there are columns.
  Index capacity(Index first, Index columns) const {
    return static_cast<Index>(smaller<Offset>(first * growth, larger<Index>(columns, 1)));
  }
};

template <class Launch>
void until_none_overflow(const Exec& exec, Index rows, const Launch& launch) {
  Buffer<Index> previous;
  for (Offset count = rows, growth = 1; count > 0; growth *= 4) {
    Buffer<Index> failed(exec, count + 1);
    set_zero(exec, failed.span().first(1));
    launch(PendingRows{count, growth, growth == 1 ? Span<const Index>() : previous.view().from(1),
                       failed.span()});
    count = download_one(exec, failed.view(), 0);
    previous = std::move(failed);
  }
}

}  // namespace cairn
