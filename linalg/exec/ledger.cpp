#include "linalg/exec/ledger.hpp"

#include <string>

#include "linalg/exec/gpu.hpp"

namespace cairn {
namespace {

constexpr std::array phase_names{"transfer", "setup", "solve"};
constexpr std::array stage_names{"other",      "input",      "strength",    "coarsening",   "interpolation",
                                 "transpose",  "rap",        "packing",     "spectrum",     "coarsest",
                                 "relaxation", "matvec",     "restriction", "prolongation", "vectors",
                                 "halo",       "reductions", "copies"};
static_assert(stage_names.size() == static_cast<std::size_t>(Stage::copies) + 1);

}  // namespace

Ledger::Scope::Scope(Ledger& ledger, Key key) : ledger_(ledger), outer_(ledger.key_) {
  ledger_.switch_to(key);
  ++ledger_.depth_;
  LedgerRow& row = ledger_.current();
  ++row.calls;
  begin_profiler_range(key.stage == Stage::other ? (row.phase + " " + std::to_string(key.level)).c_str()
                                                 : row.stage.c_str());
}

Ledger::Scope::~Scope() {
  end_profiler_range();
  ledger_.switch_to(outer_);
  --ledger_.depth_;
}

void Ledger::switch_to(Key key) {
  if (wait_) {
    wait_();
    const auto now = std::chrono::steady_clock::now();
    if (depth_ > 0) current_->seconds += std::chrono::duration<double>(now - since_).count();
    since_ = now;
  }
  key_ = key;
  const auto [place, added] = rows_.try_emplace(key);
  current_ = &place->second;
  if (added) {
    *current_ = {phase_names.at(static_cast<int>(key.phase)), key.level,
                 stage_names.at(static_cast<int>(key.stage))};
  }
}

std::vector<LedgerRow> Ledger::rows() const {
  std::vector<LedgerRow> used;
  for (const auto& [key, row] : rows_) {
    if (row.calls > 0) used.push_back(row);
  }
  return used;
}

void Ledger::reset() {
  for (auto& [key, row] : rows_) row = {row.phase, row.level, row.stage};
  host.peak = host.now;
  device.peak = device.now;
}

void Ledger::book_kernel(Offset bytes) {
  ++current_->launches;
  current_->kernel_bytes += bytes;
}

Ledger::Bookings Ledger::without_booking(const std::function<void()>& work) {
  const std::map<Key, LedgerRow> before = rows_;
  work();
  Bookings bookings;
  for (auto& [key, row] : rows_) {
    const auto earlier = before.find(key);
    LedgerRow added;
    for (const auto count : ledger_counts) {
      added.*count = row.*count - (earlier == before.end() ? 0 : earlier->second.*count);
      row.*count -= added.*count;
    }
    if (added.calls + added.launches > 0) bookings.emplace_back(&row, added);
  }
  return bookings;
}

void Ledger::book(const Bookings& bookings) {
  for (const auto& [row, added] : bookings) {
    for (const auto count : ledger_counts) row->*count += added.*count;
  }
}

}  // namespace cairn
