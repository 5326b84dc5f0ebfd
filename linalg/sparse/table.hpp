// A hash table in a team's scratch memory that sums values by column.
#pragma once

#include "linalg/sparse/fixed_point.hpp"

namespace cairn {

class Table {
  using Value = std::int64_t;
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
        values_(team, scratch, size_),
        keys_(reinterpret_cast<Index*>(scratch + FixedSums::bytes_for(size_)) + 1),
        places_(keys_ + size_) {
    for (const Index place : team.share(below(size_))) keys_[place] = unused;
    if (!team.leads()) return;
    keys_[-1] = unused;
    places_[capacity_] = 0;
  }

  template <class Team>
  CAIRN_HD void add(const Team& team, Index column, Value value) {
    if (full_) return;
    Index place = home(column);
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
    values_.add(team, place, value);
  }

  CAIRN_HD Index capacity() const { return capacity_; }

  // What follows needs a sync after the last add. Entries are in no fixed order.
  CAIRN_HD Index count() const { return places_[capacity_]; }
  CAIRN_HD bool overflowed() const { return count() > capacity_; }
  CAIRN_HD Index column(Index entry) const { return keys_[places_[entry]]; }
  CAIRN_HD Value value(Index entry) const { return values_[places_[entry]]; }

  // Orders the entries by column, with a bitonic network whose comparisons all ascend.
  template <class Team>
  CAIRN_HD void sort(const Team& team) {
    const Index n = count();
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
    return static_cast<Index>((std::uint64_t{spread(column)} * static_cast<std::uint32_t>(size_)) >> 32);
  }

  Index size_;
  Index capacity_;
  FixedSums values_;
  Index* keys_;
  Index* places_;  // Of the entries, and then their count.
  bool full_ = false;
};

}  // namespace cairn
