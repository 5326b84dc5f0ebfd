// The weights of one row of P while they are summed. One lane owns the list and adds in a fixed order.
#pragma once

#include <cmath>

#include "linalg/sparse/ell.hpp"

namespace cairn {

// With N > 0 the list holds N entries, and every index is a constant once the loops are unrolled, so
// that a GPU keeps it in registers. With N = 0 it is in memory and of any length.
template <int N>
class RowList {
 public:
  static constexpr int chunk = 4;  // Entries between tests for the end of the list.
  static_assert(N % chunk == 0);

  // `capacity` is a multiple of `chunk`.
  CAIRN_HD RowList(Slot* memory, int capacity) : memory_(memory), capacity_(N > 0 ? N : capacity) {
    CAIRN_UNROLL
    for (int s = 0; s < size(); ++s) at(s) = {no_column, 0};
  }

  CAIRN_HD bool overflowed() const { return overflowed_; }

  CAIRN_HD void add(Index column, float weight) {
    if constexpr (!on_gpu) {
      if (add_by_hint(column, weight)) return;
    }
    bool pending = true;
    CAIRN_UNROLL
    for (int first = 0; first < size(); first += chunk) {
      if (!pending) break;
      CAIRN_UNROLL
      for (int s = first; s < first + chunk; ++s) {
        if (pending & (at(s).column == no_column)) at(s).column = column;
        if (at(s).column == column) at(s).weight += weight;
        pending &= at(s).column != column;
      }
    }
    overflowed_ |= pending;
    if constexpr (!on_gpu) count_ += count_ < size() && at(count_).column != no_column ? 1 : 0;
  }

  CAIRN_HD bool contains(Index column) {
    bool found = false;
    for_entries([&](const Slot& entry) { found |= entry.column == column; });
    return found;
  }

  // Makes each weight's bits a rank for next_largest. No two are equal, and equal weights favour no
  // direction.
  CAIRN_HD void rank(std::uint32_t salt) {
    std::uint32_t tie = salt >> 8;
    for_entries([&](Slot& entry) {
      tie += salt | 1;
      const std::uint32_t bits = (bits_as<std::uint32_t>(entry.weight) & ~tie_bits) | (tie & tie_bits);
      entry.weight = bits_as<float>(bits << 1 | bits >> 31);
    });
  }

  // The entries by falling magnitude, one for each call, and then zero weights.
  CAIRN_HD Slot next_largest() {
    std::uint32_t fall = highest_;  // For an entry that has been taken, the difference wraps round.
    for_entries(
        [&](const Slot& entry) { fall = smaller(fall, highest_ - bits_as<std::uint32_t>(entry.weight)); });
    const std::uint32_t best = highest_ - fall;
    highest_ = best - 1;
    Index column = no_column;
    for_entries([&](const Slot& entry) {
      const bool here = bits_as<std::uint32_t>(entry.weight) == best;
      column = on_gpu ? (here ? entry.column : column) : column ^ ((column ^ entry.column) & -Index{here});
    });
    return {column, bits_as<float>((best >> 1 | best << 31) & ~tie_bits)};
  }

 private:
  static constexpr std::uint32_t tie_bits = 63;
  static constexpr int hint_bits = N == 8 ? 6 : 8;  // The hints are cleared for every row.

  CAIRN_HD int size() const { return N > 0 ? N : capacity_; }
  CAIRN_HD Slot& at(int s) { return N > 0 ? registers_[s] : memory_[s]; }

  // A CPU cannot predict where a search ends, so it looks the place up by the column's hash, and does
  // not branch on whether the column is new. False if another column has the same hash.
  CAIRN_HD bool add_by_hint(Index column, float weight) {
    std::int8_t& hint = hints_[spread(column) >> (32 - hint_bits)];
    if (count_ >= smaller(size(), 127)) return false;
    const int fresh = hint == 0 ? -1 : 0;
    const int place = hint + ((count_ + 1) & fresh);
    Slot& entry = at(place - 1);
    if (entry.column != (column | fresh)) return false;
    hint = static_cast<std::int8_t>(place);
    count_ -= fresh;
    entry = {column, entry.weight + weight};
    return true;
  }

  // May also visit a few unused entries.
  template <class Visit>
  CAIRN_HD void for_entries(const Visit& visit) {
    CAIRN_UNROLL
    for (int first = 0; first < size(); first += chunk) {
      if (at(first).column == no_column) break;
      CAIRN_UNROLL
      for (int s = first; s < first + chunk; ++s) visit(at(s));
    }
  }

  Slot registers_[N > 0 ? N : 1];
  Slot* memory_;
  int capacity_;
  bool overflowed_ = false;
  int count_ = 0;
  std::uint32_t highest_ = UINT32_MAX;  // No entry that is still to be taken has a higher rank.
  std::int8_t hints_[on_gpu ? 1 : 1 << hint_bits] = {};  // One more than a place.
};

}  // namespace cairn
