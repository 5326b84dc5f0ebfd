#include "drivers/cli/ledger_summary.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace cairn {
namespace {

// A row's name in a form that a message can carry.
struct Key {
  std::array<char, 16> phase{};
  int level = 0;
  std::array<char, 32> stage{};
  bool operator<(const Key& other) const {
    return std::tie(phase, level, stage) < std::tie(other.phase, other.level, other.stage);
  }
};

Key key_of(const LedgerRow& row) {
  Key key{.level = row.level};
  row.phase.copy(key.phase.data(), key.phase.size() - 1);
  row.stage.copy(key.stage.data(), key.stage.size() - 1);
  return key;
}

struct Totals {
  Key key;
  std::array<std::int64_t, ledger_counts.size()> counted{};
  double seconds = 0;
  Spread spread;
  int ranks = 0;  // That have this row.
};

// Ranks differ in the rows they have, so the tables are merged pairwise up a binary tree.
std::map<Key, Totals> merge_onto_rank_0(const Comm& comm, const std::vector<LedgerRow>& ledger) {
  std::map<Key, Totals> table;
  const auto add = [&](const Totals& more) {
    Totals& totals = table.try_emplace(more.key, Totals{more.key}).first->second;
    for (std::size_t k = 0; k < ledger_counts.size(); ++k) totals.counted[k] += more.counted[k];
    totals.seconds += more.seconds;
    totals.spread.least =
        totals.ranks == 0 ? more.spread.least : std::min(totals.spread.least, more.spread.least);
    totals.spread.most = std::max(totals.spread.most, more.spread.most);
    totals.ranks += more.ranks;
  };
  for (const LedgerRow& row : ledger) {
    Totals own{.key = key_of(row), .seconds = row.seconds, .spread = {row.seconds, row.seconds}, .ranks = 1};
    for (std::size_t k = 0; k < ledger_counts.size(); ++k) own.counted[k] = row.*ledger_counts[k];
    add(own);
  }
  for (int step = 1; step < comm.size(); step *= 2) {
    std::map<int, std::vector<Totals>> outgoing;
    if (comm.rank() % (2 * step) == step) {
      for (const auto& [key, totals] : table) outgoing[comm.rank() - step].push_back(totals);
      table.clear();
    }
    for (const auto& [from, theirs] : comm.deliver(outgoing)) std::ranges::for_each(theirs, add);
  }
  return table;
}

}  // namespace

std::optional<double> LedgerSummary::share_of(std::string_view stage) const {
  double all = 0;
  double in_stage = 0;
  for (const LedgerRow& row : rows) {
    if (row.phase == "transfer") continue;
    all += row.seconds;
    if (row.stage == stage) in_stage += row.seconds;
  }
  return all > 0 ? std::optional(in_stage / all) : std::nullopt;
}

LedgerSummary summarise(const Comm& comm, const std::vector<LedgerRow>& ledger,
                        const std::vector<SolveResult>& solves) {
  LedgerSummary summary;
  for (const auto& [key, totals] : merge_onto_rank_0(comm, ledger)) {
    LedgerRow row{key.phase.data(), key.level, key.stage.data()};
    for (std::size_t k = 0; k < ledger_counts.size(); ++k) row.*ledger_counts[k] = totals.counted[k];
    row.seconds = totals.seconds / comm.size();
    summary.rows.push_back(row);
    summary.spreads.push_back({totals.ranks == comm.size() ? totals.spread.least : 0, totals.spread.most});
  }
  double cycles = 0;
  for (const SolveResult& solve : solves)
    cycles += solve.iterations * (solve.krylov == "bicgstab" ? 2.0 : 1.0);
  const auto busiest_per_cycle = [&](std::int64_t LedgerRow::*count) {
    return comm.max(cycles > 0 ? total(ledger, "solve", count) / cycles : 0);
  };
  summary.messages_per_cycle = busiest_per_cycle(&LedgerRow::messages);
  summary.message_bytes_per_cycle = busiest_per_cycle(&LedgerRow::message_bytes);
  summary.collectives = comm.max(1.0 * total(ledger, "setup", &LedgerRow::reductions) +
                                 total(ledger, "solve", &LedgerRow::reductions));
  return summary;
}

}  // namespace cairn
