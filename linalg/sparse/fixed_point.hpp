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

// An array of sums in a team's scratch memory. Shared memory has a native atomic add only for 32 bits,
// so a GPU keeps two arrays of halves.
class FixedSums {
  using Word = std::uint64_t;  // Partial sums may wrap.

 public:
  CAIRN_HD static Offset bytes_for(Index size) { return size * Offset{sizeof(Word)}; }

  // The team must sync before adding.
  template <class Team>
  CAIRN_HD FixedSums(const Team& team, std::byte* scratch, Index size)
      : words_(reinterpret_cast<Word*>(scratch)), size_(size) {
    for (const Index place : team.share(below(size))) words_[place] = 0;
  }

  template <class Team>
  CAIRN_HD void add(const Team& team, Index place, std::int64_t value) const {
    const auto amount = static_cast<Word>(value);
    if constexpr (on_gpu) {
      auto* halves = reinterpret_cast<std::uint32_t*>(words_) + place;
      const auto low = static_cast<std::uint32_t>(amount);
      const bool carry = team.add(halves[0], low) + low < low;
      team.add(halves[size_], static_cast<std::uint32_t>(amount >> 32) + (carry ? 1 : 0));
    } else {
      team.add(words_[place], amount);
    }
  }

  // Needs a sync after the last add.
  CAIRN_HD std::int64_t operator[](Index place) const {
    if constexpr (on_gpu) {
      const auto* halves = reinterpret_cast<const std::uint32_t*>(words_) + place;
      return static_cast<std::int64_t>(Word{halves[size_]} << 32 | halves[0]);
    } else {
      return static_cast<std::int64_t>(words_[place]);
    }
  }

 private:
  Word* words_;
  Index size_;
};

}  // namespace cairn
