// Runs a table kernel until no row overflows: rows that do are run again with larger tables.
#pragma once

#include "linalg/exec/buffer.hpp"
#include "linalg/exec/team.hpp"

namespace cairn {

// What the host reads after each attempt.
struct RowTally {
  Offset entries;  // The kernel's own to count. It goes on from one attempt to the next.
  Index failures;
};

// The rows of one attempt, and where the kernel lists those that overflowed.
struct PendingRows {
  Offset count;
  Offset growth;           // Multiplies the tables' first capacities.
  Span<const Index> rows;  // Empty for all rows.
  Span<Index> failed;
  RowTally* tally;

  CAIRN_HD Index row(Offset i) const { return rows.empty() ? static_cast<Index>(i) : rows[i]; }
  template <class Team>
  CAIRN_HD void fail(const Team& team, Index i) const {
    if (team.leads()) failed[atomic_add(tally->failures, 1)] = i;
  }
  // No row has more entries than there are columns.
  Index capacity(Index first, Index columns) const {
    return static_cast<Index>(smaller<Offset>(first * growth, larger<Index>(columns, 1)));
  }
};

// Returns the tally's entries.
template <class Launch>
Offset until_none_overflow(const Exec& exec, Index rows, const Launch& launch) {
  Buffer<RowTally> tally = zeros<RowTally>(exec, 1);
  Buffer<Index> previous;
  RowTally seen{0, rows};
  for (Offset growth = 1; seen.failures > 0; growth *= 4) {
    if (growth > 1) set_zero(exec, Span<Index>{&tally.data()->failures, 1});
    Buffer<Index> failed(exec, seen.failures);
    launch(PendingRows{seen.failures, growth, previous.view(), failed.span(), tally.data()});
    seen = download_one(exec, tally.view(), 0);
    previous = std::move(failed);
  }
  return seen.entries;
}

}  // namespace cairn
