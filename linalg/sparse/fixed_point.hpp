// Sums of fixed-point integers. They do not depend on the order of the terms, so every lane of a team
// can add at any time with integer atomics, and the result still has the same bits on every run.
#pragma once

#include "linalg/exec/team.hpp"

namespace cairn {

// The power of two that maps magnitudes up to `bound` to below 2^bits.
CAIRN_HD double fixed_point_scale(double bound, int bits) {
  const int exponent = static_cast<int>(bits_as<std::uint64_t>(bound) >> 52);
  return bits_as<double>(static_cast<std::uint64_t>(smaller(2045 + bits - exponent, 2045)) << 52);
}

CAIRN_HD double inverse_of_power(double power_of_two) {
  return bits_as<double>((std::uint64_t{2046} << 52) - bits_as<std::uint64_t>(power_of_two));
}

// A sum in a team's scratch memory. Shared memory has a native atomic add only for 32 bits, so it is kept in
// two halves. Partial sums may wrap.
template <class Team>
CAIRN_HD void add_to_halves(const Team& team, std::uint32_t& low, std::uint32_t& high, std::int64_t value) {
  const auto amount = static_cast<std::uint32_t>(value);
  const bool carry = team.add(low, amount) + amount < amount;
  team.add(high, static_cast<std::uint32_t>(value >> 32) + (carry ? 1 : 0));
}

CAIRN_HD std::int64_t sum_of_halves(std::uint32_t low, std::uint32_t high) {
  return static_cast<std::int64_t>(std::uint64_t{high} << 32 | low);
}

// An array of such sums. A GPU keeps two arrays of halves.
class FixedSums {
  using Word = std::uint64_t;

 public:
  CAIRN_HD static Offset bytes_for(Index size) { return size * Offset{sizeof(Word)}; }

  // The team must sync before adding.
  template <class Team>
  CAIRN_HD FixedSums(const Team& team, std::byte* scratch, Index size)
      : words_(reinterpret_cast<Word*>(scratch)), size_(size) {
    CAIRN_NO_UNROLL
    for (const Index place : team.share(below(size))) words_[place] = 0;
  }

  template <class Team>
  CAIRN_HD void add(const Team& team, Index place, std::int64_t value) const {
    if constexpr (on_gpu) {
      auto* halves = reinterpret_cast<std::uint32_t*>(words_) + place;
      add_to_halves(team, halves[0], halves[size_], value);
    } else {
      team.add(words_[place], static_cast<Word>(value));
    }
  }

  // Needs a sync after the last add.
  CAIRN_HD std::int64_t operator[](Index place) const {
    if constexpr (on_gpu) {
      const auto* halves = reinterpret_cast<const std::uint32_t*>(words_) + place;
      return sum_of_halves(halves[0], halves[size_]);
    } else {
      return static_cast<std::int64_t>(words_[place]);
    }
  }

 private:
  Word* words_;
  Index size_;
};

}  // namespace cairn
