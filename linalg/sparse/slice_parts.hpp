// What the kernels that pack a Sliced matrix have in common.
#pragma once

#include <cfloat>

#include "linalg/sparse/row_sources.hpp"
#include "linalg/sparse/sliced.hpp"

namespace cairn::slicing {

// What adding up a row in fp64 can leave of a sum of zero, over the sum of the magnitudes.
inline constexpr double rounding_of_sum = 0x1p-51;

// An fp32 value rounded to 7 mantissa bits. What is too small to be normal becomes zero.
struct Rounded {
  std::uint32_t bits = 0;
  std::int16_t low = 0;

  Rounded() = default;
  CAIRN_HD explicit Rounded(double value) {
    const auto full = bits_as<std::uint32_t>(static_cast<float>(value));
    if ((full & 0x7F800000U) == 0) return;
    bits = (full + 0x8000U) & 0xFFFF0000U;
    low = static_cast<std::int16_t>(full - bits);
  }
  CAIRN_HD std::uint16_t high() const { return static_cast<std::uint16_t>(bits >> 16); }
  CAIRN_HD int exponent() const { return static_cast<int>(bits >> 23) & 0xFF; }
};

CAIRN_HD std::uint32_t mask_of(int count) { return count == 0 ? 0 : 0xFFFFFFFFU >> (32 - count); }

template <class Source>
struct SliceRows {
  Source source;
  Index rows;
  int lane_bits;
  double scale;
  int readers;  // Lanes that read one row together while it is packed.
  Index first_ghost;
  bool exact;

  CAIRN_HD int row_lanes() const { return 1 << lane_bits; }
  CAIRN_HD int entries_per_pair() const { return exact ? 1 : 2; }
  CAIRN_HD int rows_per_slice() const { return slice_lanes >> lane_bits; }
  CAIRN_HD Range<Offset> rows_of(Offset s) const {
    return {s * rows_per_slice(), smaller<Offset>((s + 1) * rows_per_slice(), rows)};
  }
  // The lanes that hold a pair in a step that has `left` of a row's entries ahead of it.
  CAIRN_HD int lanes_taking(Index left) const { return larger(0, smaller(left, row_lanes())); }
  // The lanes of a row that have an odd number of its entries, as bits.
  CAIRN_HD std::uint32_t odd_lanes(Index length) const {
    const Index left = length & (2 * row_lanes() - 1);
    return mask_of(lanes_taking(left)) ^ mask_of(lanes_taking(left - row_lanes()));
  }
};

// Where the slices start, in units of the alignment. One scan adds up the sizes of the wide ones in the low
// half of its numbers, and those of the narrow ones in the high half.
struct SliceStarts {
  Span<const Offset> sums;
  Offset all_wide;

  CAIRN_HD static Offset term(Offset size, bool wide) { return wide ? size : size << 32; }
  CAIRN_HD std::uint32_t of(Offset s, bool wide) const {
    return static_cast<std::uint32_t>(wide ? sums[s] : all_wide + (sums[s] >> 32));
  }
};

// What a slice's form depends on.
struct SliceExtent {
  Index longest = 0;
  Index entries = 0;  // Only if the matrix may become ragged.
  Index first_column = INT32_MAX;
  Index last_column = 0;
  std::uint8_t lowest = 0;  // Exponents.
  std::uint8_t highest = 0;
  bool bordered = false;
};

// Of a square matrix's row, with its diagonal.
struct WholeRow {
  double sum = 0;
  RowShape<float> shape;

  CAIRN_HD void add(bool on_diagonal, double value) {
    sum += value;
    shape.add(on_diagonal, static_cast<float>(value));
  }
  CAIRN_HD void merge(const WholeRow& other) {
    sum += other.sum;
    shape.merge(other.shape);
  }
  // The sum, or zero if rounding explains it.
  CAIRN_HD double true_sum() const {
    const float norm = smaller(shape.norm, FLT_MAX);  // An exact row may pass fp32's range.
    return fabs(sum) < rounding_of_sum * norm ? 0 : sum;
  }
};

CAIRN_HD std::uint32_t encode(const Slice& slice, Index column, Rounded value) {
  if (slice.wide()) return column;
  const auto distance = static_cast<std::uint32_t>(column - slice.base);
  if (value.bits == 0) return distance;
  const int lowest = (bits_as<int>(slice.scale) >> 23) + WordDecoder::lowest;
  const std::uint32_t magnitude = (value.bits & 0x7FFFFFFFU) - (static_cast<std::uint32_t>(lowest - 1) << 23);
  return (value.bits & 0x80000000U) | (magnitude << (8 - slice.exponent_bits())) | distance;
}

}  // namespace cairn::slicing
