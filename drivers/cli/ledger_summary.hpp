// The ledgers of all ranks as one.
#pragma once

#include <optional>
#include <vector>

#include "cairn/statistics.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Over the rows of a phase, or of one of its levels.
template <class T>
T total(const std::vector<LedgerRow>& ledger, std::string_view phase, T LedgerRow::*field,
        std::optional<int> level = {}) {
  T sum = 0;
  for (const LedgerRow& row : ledger)
    sum += row.phase == phase && row.level == level.value_or(row.level) ? row.*field : 0;
  return sum;
}

struct Spread {
  double least = 0;
  double most = 0;
};

struct LedgerSummary {
  // On rank 0, by phase, level and stage. Counts are summed over ranks, and seconds are their mean.
  std::vector<LedgerRow> rows;
  // The busiest rank's messages in the solves, over the cycles. The Krylov method's are included.
  double messages_per_cycle = 0;
  double message_bytes_per_cycle = 0;
  double collectives = 0;       // The busiest rank's, in setup and solves.
  std::vector<Spread> spreads;  // Of each row's seconds over the ranks.

  // The part of setup and solve that was spent in a stage. Empty unless `timing` was on.
  std::optional<double> share_of(std::string_view stage) const;
};

// `ledger` is this rank's, after `solves`. Collective.
LedgerSummary summarise(const Comm& comm, const std::vector<LedgerRow>& ledger,
                        const std::vector<SolveResult>& solves);

}  // namespace cairn
