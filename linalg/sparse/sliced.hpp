// The packed form of a matrix for the solve: one 32-bit word an entry, in slices of 32 lanes.
//
// A row takes `lanes` neighbouring lanes. A lane reads pairs of words, 32 pairs apart. A word holds a
// sign, up to 5 exponent bits, 7 mantissa bits and the column's distance from the slice's base. In a wide
// slice, whose columns or exponents span too much for that, a word is a whole column, and the high half of
// its fp32 value is in a second array. The wide slices come first, so that array ends with them. Values are
// rounded alike in both, so a symmetric matrix stays symmetric.
//
// An exact matrix keeps fp64 values. Its pair is one column and the high half of a value, and the low bits
// are the other half.
//
// Short rows are padded to their slice's longest, unless the matrix is ragged. Its slices begin with a
// directory, and a step holds pairs only for the lanes that have one. Lanes with an odd number of
// words share pairs for their last, in a step of their own that the directory lists first.
//
// A square matrix leaves its diagonal out and is applied as s_i x_i + sum a_ij (x_j - x_i), with the
// row sum s_i taken before rounding: rounding then does not disturb what A does to smooth vectors. Inside a
// domain of diffusion or convection the sums are zero, and a slice that says so saves a GPU from reading
// them.
#pragma once

#include "linalg/sparse/csr.hpp"

namespace cairn {

inline constexpr int slice_lanes = 32;

// The precision in which a product can have the values.
enum class Values { rounded, with_low_bits, exact };

struct alignas(8) WordPair {
  std::uint32_t first;
  std::uint32_t second;
};

// What rounding took from the two values of a pair, in units of their last fp32 bit.
struct alignas(4) LowBitsPair {
  std::int16_t first;
  std::int16_t second;
};

struct alignas(4) HighBitsPair {
  std::uint16_t first;
  std::uint16_t second;
};

struct alignas(16) Slice {
  static constexpr int alignment = 4;  // Pairs.
  // The parts of `shape` are the pairs per lane, two flags, and the exponent bits. Those are 0 in a wide
  // slice.
  static constexpr std::uint32_t length_unit = 32;
  static constexpr std::uint32_t bordered = 16;  // A row has entries in the border.
  static constexpr std::uint32_t zero_sums = 8;
  std::uint32_t start;  // In units of the alignment.
  std::uint32_t shape;
  Index base;
  float scale;

  CAIRN_HD int length() const { return static_cast<int>(shape / length_unit); }
  CAIRN_HD bool has_border() const { return (shape & bordered) != 0; }
  CAIRN_HD bool has_sums() const { return (shape & zero_sums) == 0; }
  CAIRN_HD int exponent_bits() const { return static_cast<int>(shape & 7); }
  CAIRN_HD bool wide() const { return exponent_bits() == 0; }
  CAIRN_HD Offset first() const { return Offset{start} * alignment; }
  CAIRN_HD Offset place(int step, int lane) const { return first() + Offset{step} * slice_lanes + lane; }
};

// A directory's pair has a bit for each lane that takes the step, and the place before their pairs.
class RaggedStep {
 public:
  CAIRN_HD RaggedStep(WordPair pair, int lane) : lanes_(pair.first << (31 - lane)), before_(pair.second) {}

  CAIRN_HD bool taken() const { return static_cast<std::int32_t>(lanes_) < 0; }
  CAIRN_HD std::uint32_t place() const { return before_ + count_set_bits(lanes_); }
  // In the step of last words, where two lanes share a pair.
  template <class Pair>
  CAIRN_HD auto& half_of(Span<Pair> pairs) const {
    Pair& pair = pairs[before_ + ((count_set_bits(lanes_) + 1) >> 1)];
    return *((count_set_bits(lanes_) & 1) != 0 ? &pair.first : &pair.second);
  }

 private:
  std::uint32_t lanes_;  // Up to this one.
  std::uint32_t before_;
};

// Reads the words of a narrow slice.
struct WordDecoder {
  // Values come out divided by the slice's scale: the smallest exponent, 1, stands for 2^lowest.
  static constexpr int lowest = -30;
  static constexpr float factor = 0x1p96F;
  int shift;
  std::int32_t column_mask;
  std::int32_t value_mask;

  CAIRN_HD explicit WordDecoder(const Slice& slice)
      : shift(8 - slice.exponent_bits()),
        column_mask(0xFFFFFF >> slice.exponent_bits()),
        value_mask(INT32_MIN | ((INT32_MAX >> shift) & ~0xFFFF)) {}

  CAIRN_HD float value(std::uint32_t word) const {
    return bits_as<float>((static_cast<std::int32_t>(word) >> shift) & value_mask) * factor;
  }
};

CAIRN_HD float wide_value(std::uint32_t high_bits) { return bits_as<float>(high_bits << 16); }

CAIRN_HD float restore_low_bits(float rounded, int low) {
  return bits_as<float>(bits_as<std::int32_t>(rounded) + low);
}

CAIRN_HD double exact_value(const WordPair& pair, const LowBitsPair& low) {
  return bits_as<double>(std::uint64_t{pair.second} << 32 | bits_as<std::uint32_t>(low));
}

struct SlicedView {
  Index rows;
  int lane_bits;
  Span<const Slice> slices;
  Span<const WordPair> words;
  Span<const HighBitsPair> high_bits;
  Span<const LowBitsPair> low_bits;
  Span<const float> row_sums;
  Span<const double> exact_row_sums;
};

struct Sliced {
  Index rows = 0;
  int lane_bits = 0;  // A row has 2^lane_bits lanes.
  Buffer<Slice> slices;
  Buffer<WordPair> words;
  Buffer<HighBitsPair> high_bits;
  Buffer<LowBitsPair> low_bits;    // Empty unless the matrix is also needed to full fp32 precision.
  Buffer<float> row_sums;          // Empty unless the matrix is square.
  Buffer<RowShape<float>> shapes;  // The same, and only until the smoother has been made.
  bool ragged = false;             // Never on the host.
  bool exact = false;              // Likewise. It is not ragged, and has no shapes.
  Buffer<double> exact_row_sums;   // In place of row_sums.

  // What every product reads of it.
  Offset bytes() const { return slices.bytes() + words.bytes() + high_bits.bytes(); }
  SlicedView view() const {
    return {rows,
            lane_bits,
            slices.view(),
            words.view(),
            high_bits.view(),
            low_bits.view(),
            row_sums.view(),
            exact_row_sums.view()};
  }
};

// The products of one slice's 32 rows with x, vectorised for the host. Needs one lane a row.
void multiply_slice(const SlicedView& A, Index slice, bool with_low_bits, const float* x, float* products);
void multiply_slice(const SlicedView& A, Index slice, bool with_low_bits, const double* x, double* products);

}  // namespace cairn
