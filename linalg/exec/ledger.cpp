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
  if (recording_ != nullptr) {
    recording_->emplace_back(current_, bytes);
    return;
  }
  ++current_->launches;
  current_->kernel_bytes += bytes;
}

void Ledger::book_replay(const Launches& launches) {
  for (const auto& [row, bytes] : launches) {
    ++row->launches;
    row->kernel_bytes += bytes;
  }
}

}  // namespace cairn
