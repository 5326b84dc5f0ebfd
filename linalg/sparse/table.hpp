// A hash table in a team's scratch memory that sums values by column.
#pragma once

#include "linalg/sparse/fixed_point.hpp"

namespace cairn {

class Table {
  using Value = std::int64_t;
  static constexpr Index unused = 0;

  // All zeros while it is unused. With three words each, neighbouring cells share no bank of shared memory.
  struct Cell {
    Index key;  // One more than the column.
    std::uint32_t low;
    std::uint32_t high;
  };

 public:
  // Odd, so that steps of a power of two reach every cell.
  CAIRN_HD static Index size_for(Index capacity) { return (capacity + capacity / 4 + 8) | 1; }
  CAIRN_HD static Offset bytes_for(Index capacity) {
    return cleared_bytes(size_for(capacity)) + Offset{(capacity + 1) & ~1} * Offset{sizeof(Index)};
  }

  // The team must sync before adding.
  template <class Team>
  CAIRN_HD Table(const Team& team, std::byte* scratch, Index capacity)
      : size_(size_for(capacity)),
        capacity_(capacity),
        count_(reinterpret_cast<Index*>(scratch)),
        cells_(reinterpret_cast<Cell*>(count_ + 1)),
        places_(reinterpret_cast<Index*>(cells_ + size_)) {
    CAIRN_NO_UNROLL
    for (const Index word : team.share(below(static_cast<Index>(cleared_bytes(size_) / 8))))
      memset(__builtin_assume_aligned(scratch + Offset{8} * word, 8), 0, 8);
  }

  // Columns that meet in a cell go on by different steps, which keeps the longest walk of a warp short.
  template <class Team>
  CAIRN_HD void add(const Team& team, Index column, Value value) {
    if (overflowed()) return;
    const Index key = column + 1;
    const std::uint32_t hash = spread(key);
    const auto size = static_cast<std::uint32_t>(size_);
    const auto home = static_cast<std::uint32_t>((std::uint64_t{hash} * size) >> 32);
    const std::uint32_t step = 1U << (hash >> 14 & 3);
    std::uint32_t place = home;
    bool added = false;
    // The key is read again after the atomic. nvcc takes a loop that ends by an atomic's result for a lock,
    // and lets the lanes of a warp drift apart in it, which doubles the time.
    CAIRN_NO_UNROLL
    do {
      if (cells_[place].key == unused) added = team.replace(cells_[place].key, unused, key) == unused;
      if (cells_[place].key == key) break;
      place = smaller(place + step, place + step - size);
    } while (place != home);
    if (added) {
      const Index entry = team.add(*count_, 1);
      if (entry < capacity_) places_[entry] = static_cast<Index>(place);
    }
    add_to_halves(team, cells_[place].low, cells_[place].high, value);
  }

  // All lanes call it after their last add. The entries are in no fixed order.
  template <class Team>
  CAIRN_HD static void close(const Team& team) {
    team.sync();
  }

  CAIRN_HD Index capacity() const { return capacity_; }
  CAIRN_HD Index count() const { return *count_; }
  CAIRN_HD bool overflowed() const { return count() > capacity_; }

  // What follows is for a table that is closed and has not overflowed.
  CAIRN_HD Index column(Index entry) const { return cells_[places_[entry]].key - 1; }
  CAIRN_HD Value value(Index entry) const {
    return sum_of_halves(cells_[places_[entry]].low, cells_[places_[entry]].high);
  }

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
          if (cells_[b].key < cells_[a].key) {
            places_[low] = b;
            places_[high] = a;
          }
        }
        team.sync();
      }
    }
  }

 private:
  // Whole words of 8 bytes, since the size is odd.
  CAIRN_HD static Offset cleared_bytes(Index size) {
    return Offset{sizeof(Index)} + size * Offset{sizeof(Cell)};
  }

  Index size_;
  Index capacity_;
  Index* count_;
  Cell* cells_;
  Index* places_;  // Of the entries.
};

}  // namespace cairn
