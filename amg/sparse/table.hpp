// A hash table in a team's scratch memory that sums values by column.
//
// Values are fixed-point integers. Their sum does not depend on the order of the terms, so every lane
// can add at any time with integer atomics, and the result still has the same bits on every run.
#pragma once

#include <algorithm>
#include <cmath>

#include "amg/core/team.hpp"

namespace cairn {

// The power of two that maps magnitudes up to `bound` to below 2^bits.
CAIRN_HD double fixed_point_scale(double bound, int bits) {
  const int exponent = static_cast<int>(bits_as<std::uint64_t>(bound) >> 52);
  return bits_as<double>(static_cast<std::uint64_t>(smaller(2045 + bits - exponent, 2045)) << 52);
}

CAIRN_HD double inverse_of_power(double power_of_two) {
  return bits_as<double>((std::uint64_t{2046} << 52) - bits_as<std::uint64_t>(power_of_two));
}

class Table {
  using Value = std::int64_t;
  using Word = std::uint64_t;  // Partial sums may wrap.
  static constexpr Index unused = -1;

 public:
  CAIRN_HD static Index size_for(Index capacity) { return (capacity + capacity / 3 + 2) & ~1; }
  CAIRN_HD static Offset bytes_for(Index capacity) {
    return Offset{size_for(capacity)} * Offset{sizeof(Value) + sizeof(Index)} +
           Offset{(capacity + 3) & ~1} * Offset{sizeof(Index)};
  }

  // The team must sync before adding.
  template <class Team>
  CAIRN_HD Table(const Team& team, std::byte* scratch, Index capacity)
      : size_(size_for(capacity)),
        capacity_(capacity),
        values_(reinterpret_cast<Word*>(scratch)),
        keys_(reinterpret_cast<Index*>(values_ + size_) + 1),
        places_(keys_ + size_) {
    for (const Index place : team.share(below(size_))) {
      keys_[place] = unused;
      values_[place] = 0;
    }
    if (!team.leads()) return;
    keys_[-1] = unused;
    places_[capacity_] = 0;
  }

  template <class Team>
  CAIRN_HD void add(const Team& team, Index column, Value value) {
    if (full_) return;
    Index place = home(column);
    if constexpr (std::is_same_v<Team, LoneTeam>) return add_alone(place, column, value);
    bool added = false;
    // Walks down to the column or to an unused key. The one before the table ends every walk.
    const auto settle = [&] {
      Index found = keys_[place];
      while (found != column && found != unused) found = keys_[--place];
      if (found == column) return true;
      if (place < 0) {
        place = size_ - 1;
        return false;
      }
      found = team.replace(keys_[place], unused, column);
      added = found == unused;
      return added || found == column;
    };
    // A loop round an atomic lets a warp's lanes drift apart, so the usual cases come before it.
    bool settled = settle();
    if (!settled) settled = settle();
    for (int wraps = 0; !settled && wraps < 3; settled = settle()) wraps += place == size_ - 1 ? 1 : 0;
    full_ = !settled;
    if (added) {
      const Index position = team.add(places_[capacity_], 1);
      full_ = position >= capacity_;
      if (!full_) places_[position] = place;
    }
    accumulate(team, place, static_cast<Word>(value));
  }

  // What follows needs a sync after the last add. Entries are in no fixed order.
  CAIRN_HD Index count() const { return places_[capacity_]; }
  CAIRN_HD bool overflowed() const { return count() > capacity_; }
  CAIRN_HD Index column(Index entry) const { return keys_[places_[entry]]; }
  CAIRN_HD Value value(Index entry) const {
#ifdef __CUDA_ARCH__
    const auto* halves = reinterpret_cast<const std::uint32_t*>(values_) + places_[entry];
    return static_cast<Value>(Word{halves[size_]} << 32 | halves[0]);
#else
    return static_cast<Value>(values_[places_[entry]]);
#endif
  }

  // Orders the entries by column, with a bitonic network whose comparisons all ascend.
  template <class Team>
  CAIRN_HD void sort(const Team& team) {
    const Index n = count();
#ifndef __CUDA_ARCH__
    if (team.size() == 1)
      return std::sort(places_, places_ + n, [&](Index a, Index b) { return keys_[a] < keys_[b]; });
#endif
    for (Index run = 1; run < n; run *= 2) {
      for (Index gap = run; gap > 0; gap /= 2) {
        for (Index pair = team.lane();; pair += team.size()) {
          const Index low = 2 * pair - (pair & (gap - 1));
          if (low >= n) break;
          const Index high = low ^ (gap == run ? 2 * run - 1 : gap);
          if (high >= n) continue;
          const Index a = places_[low];
          const Index b = places_[high];
          if (keys_[b] < keys_[a]) {
            places_[low] = b;
            places_[high] = a;
          }
        }
        team.sync();
      }
    }
  }

 private:
  CAIRN_HD Index home(Index column) const {
    const std::uint32_t hash = static_cast<std::uint32_t>(column) * 0x9E3779B1U;
    return static_cast<Index>((std::uint64_t{hash} * static_cast<std::uint32_t>(size_)) >> 32);
  }

  // A CPU cannot predict whether a column is new, so this does not branch on it.
  CAIRN_HD void add_alone(Index place, Index column, Value value) {
    while ((keys_[place] != column) & (keys_[place] != unused)) place = (place == 0 ? size_ : place) - 1;
    const Index count = places_[capacity_];
    places_[count] = place;
    places_[capacity_] = count + (keys_[place] == unused ? 1 : 0);
    full_ = overflowed();
    keys_[place] = column;
    values_[place] += static_cast<Word>(value);
  }

  // Shared memory has a native atomic add only for 32 bits, so a GPU keeps two arrays of halves.
  template <class Team>
  CAIRN_HD void accumulate(const Team& team, Index place, Word amount) {
#ifdef __CUDA_ARCH__
    auto* halves = reinterpret_cast<std::uint32_t*>(values_) + place;
    const auto low = static_cast<std::uint32_t>(amount);
    const bool carry = team.add(halves[0], low) + low < low;
    team.add(halves[size_], static_cast<std::uint32_t>(amount >> 32) + (carry ? 1 : 0));
#else
    team.add(values_[place], amount);
#endif
  }

  Index size_;
  Index capacity_;
  Word* values_;
  Index* keys_;
  Index* places_;  // Of the entries, and then their count.
  bool full_ = false;
};

}  // namespace cairn
