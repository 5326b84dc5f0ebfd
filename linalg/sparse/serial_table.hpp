// Table's counterpart for a CPU thread, which has much cache and pays most for branches that it cannot
// predict. It is nearly empty, so a probe rarely goes on, and nothing branches on a new column.
#pragma once

#include <algorithm>

#include "linalg/exec/exec.hpp"
#include "linalg/sparse/table.hpp"

namespace cairn {

// Its memory must be all zeros, as a host's scratch memory is at first, and it leaves it so.
class SerialTable {
  using Word = std::uint64_t;  // Partial sums may wrap.
  static constexpr int run_bits = 3;

 public:
  CAIRN_HD static Offset bytes_for(Index capacity) {
    return (Offset{sizeof(Word) + sizeof(Index)} << size_bits(capacity)) +
           ((capacity + 2) & ~1) * Offset{sizeof(Index)};
  }

  CAIRN_HD SerialTable(const SerialTeam& /*team*/, std::byte* scratch, Index capacity)
      : bits_(size_bits(capacity)),
        capacity_(capacity),
        values_(reinterpret_cast<Word*>(scratch)),
        keys_(reinterpret_cast<std::uint32_t*>(values_ + (Offset{1} << bits_))),
        places_(keys_ + (Offset{1} << bits_)) {}
  SerialTable(const SerialTable&) = delete;
  SerialTable& operator=(const SerialTable&) = delete;
  CAIRN_HD ~SerialTable() {
    for (const Index entry : below(count_)) values_[places_[entry]] = keys_[places_[entry]] = 0;
    memset(places_, 0, sizeof(Index) * (smaller(count_, capacity_) + 1));
  }

  struct Term {
    Index column;
    std::int64_t value;
  };

  CAIRN_HD void add(const SerialTeam& /*team*/, Index column, std::int64_t value) {
    add_all(1, [&](Offset /*n*/) { return Term{column, value}; });
  }

  // Adds term_of(n) for each n below `count`. The loop works on copies of the members, which its stores
  // cannot alias. Columns that follow each other get places that do, and so share cache lines.
  template <class TermOf>
  CAIRN_HD void add_all(Offset count, const TermOf& term_of) {
    const int shift = 32 - bits_;
    const std::uint32_t mask = 0xFFFFFFFFU >> shift;
    Word* const values = values_;
    std::uint32_t* const keys = keys_;
    const std::uint32_t* const last = places_ + capacity_;
    std::uint32_t* next = places_ + count_;
    for (Offset n = 0; n < count && next <= last; ++n) {
      const auto [column, value] = term_of(n);
      const std::uint32_t key = column + 1U;
      std::uint32_t place = (spread(column >> run_bits) >> shift) ^ (column & ((1 << run_bits) - 1));
      // A product is one test, where two conditions could become two branches.
      while (std::uint64_t{keys[place] ^ key} * keys[place] != 0)
        [[unlikely]] place = (place + (1 << run_bits) + 1) & mask;
      const bool is_new = keys[place] == 0;
      *next = place;
      next += is_new ? 1 : 0;
      keys[place] = key;
      values[place] += static_cast<Word>(value);
    }
    count_ = static_cast<Index>(next - places_);
  }

  CAIRN_HD static void close(const SerialTeam& /*team*/) {}

  CAIRN_HD Index capacity() const { return capacity_; }
  CAIRN_HD Index count() const { return count_; }
  CAIRN_HD bool overflowed() const { return count_ > capacity_; }
  CAIRN_HD Index column(Index entry) const { return static_cast<Index>(keys_[places_[entry]] - 1); }
  CAIRN_HD std::int64_t value(Index entry) const {
    return static_cast<std::int64_t>(values_[places_[entry]]);
  }

  // The comparison does not capture `this`, which would keep the members in memory during every add.
  CAIRN_HD void sort(const SerialTeam& /*team*/) {
    CAIRN_ON_HOST(
        std::sort(places_, places_ + count_, [keys = keys_](auto a, auto b) { return keys[a] < keys[b]; });)
  }

 private:
  CAIRN_HD static int size_bits(Index capacity) {
    int bits = 4;
    while (bits < 32 && (Offset{1} << bits) < Offset{8} * capacity) ++bits;
    return bits;
  }

  int bits_;
  Index capacity_;
  Word* values_;
  std::uint32_t* keys_;  // One more than the column; 0 where unused.
  std::uint32_t* places_;
  Index count_ = 0;
};

template <class Team>
using TableOf = std::conditional_t<std::is_same_v<Team, SerialTeam>, SerialTable, Table>;

inline Offset table_bytes(const Exec& exec, Index capacity) {
  return exec.on_host() ? SerialTable::bytes_for(capacity) : Table::bytes_for(capacity);
}

}  // namespace cairn
