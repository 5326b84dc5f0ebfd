// One rank's account of kernels, copies, messages and memory, by phase, level and stage.
#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <vector>

#include "cairn/statistics.hpp"
#include "linalg/exec/types.hpp"

namespace cairn {

enum class Phase { transfer, setup, solve };

enum class Stage {
  other,
  input,
  strength,
  coarsening,
  interpolation,
  transpose,
  rap,
  packing,
  spectrum,
  coarsest,
  relaxation,
  matvec,
  restriction,
  prolongation,
  vectors,
  halo,
  reductions,
  copies
};

// The members of a row that add up.
inline constexpr std::array ledger_counts{&LedgerRow::calls,           &LedgerRow::launches,
                                          &LedgerRow::kernel_bytes,    &LedgerRow::waits,
                                          &LedgerRow::bytes_to_device, &LedgerRow::bytes_to_host,
                                          &LedgerRow::messages,        &LedgerRow::message_bytes,
                                          &LedgerRow::reductions,      &LedgerRow::exchanges};

// Bytes in use in one memory space.
struct MemoryUse {
  Offset now = 0;
  Offset peak = 0;
  Offset limit = 0;  // An allocation that would pass it fails; 0 for none.
};

class Ledger {
  struct Key {
    Phase phase = Phase::setup;
    int level = 0;
    Stage stage = Stage::other;
    auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer.
  };

 public:
  // While it lives, work is booked to the phase, level or stage that it was opened with.
  class [[nodiscard]] Scope {
   public:
    Scope(Ledger& ledger, Key key);
    Scope(Ledger& ledger, Stage stage) : Scope(ledger, Key{ledger.key_.phase, ledger.key_.level, stage}) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Ledger& ledger_;
    Key outer_;
  };

  // What a recorded graph does, to be booked at each replay.
  using Bookings = std::vector<std::pair<LedgerRow*, LedgerRow>>;

  Ledger() { switch_to({}); }
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  Scope open(Phase phase) { return {*this, Key{phase, 0, Stage::other}}; }
  Scope open(Stage stage) { return {*this, stage}; }
  Scope open_level(int level) { return {*this, Key{key_.phase, level, Stage::other}}; }

  LedgerRow& current() { return *current_; }
  std::vector<LedgerRow> rows() const;
  // Zeroes every count and lowers the peaks to what is in use.
  void reset();

  void book_kernel(Offset bytes);
  // Runs `work`, and returns what it would have booked.
  Bookings without_booking(const std::function<void()>& work);
  static void book(const Bookings& bookings);

  // With a function that waits for the device, each change of scope waits and reads the clock.
  void time_with(std::function<void()> wait) { wait_ = std::move(wait); }
  bool timing() const { return static_cast<bool>(wait_); }

  MemoryUse host;
  MemoryUse device;
  // Tests set this to make the allocation after that many more fail.
  Offset allocations_until_failure = -1;

 private:
  void switch_to(Key key);

  std::map<Key, LedgerRow> rows_;
  Key key_;
  LedgerRow* current_ = nullptr;
  std::function<void()> wait_;
  int depth_ = 0;
  std::chrono::steady_clock::time_point since_;
};

}  // namespace cairn
