// One lane's share of a sliced product on a device.
//
// Most rows are so short that a product is bound by its instructions and by the wait for each load, as much
// as by bandwidth. So a run of steps asks for all of its words, then for all of its x, and only then adds.
#pragma once

#include "linalg/sparse/batch.hpp"
#include "linalg/sparse/sliced.hpp"

namespace cairn {

// What a lane reads in one step. All zeros are padding.
struct StepBits {
  WordPair words;
  HighBitsPair high_bits;
  LowBitsPair low_bits;
};

// An encoding says which arrays a step is read from, and which entries it holds.
template <bool WithLowBits>
struct NarrowSteps {
  static constexpr int entries = 2;
  static constexpr bool has_high_bits = false;
  static constexpr bool has_low_bits = WithLowBits;
  WordDecoder decoder;

  CAIRN_HD std::uint32_t column(const StepBits& step, int n) const {
    return (n == 0 ? step.words.first : step.words.second) & decoder.column_mask;
  }
  CAIRN_HD float value(const StepBits& step, int n) const {
    return n == 0 ? restore_low_bits(decoder.value(step.words.first), step.low_bits.first)
                  : restore_low_bits(decoder.value(step.words.second), step.low_bits.second);
  }
};

template <bool WithLowBits>
struct WideSteps {
  static constexpr int entries = 2;
  static constexpr bool has_high_bits = true;
  static constexpr bool has_low_bits = WithLowBits;

  CAIRN_HD static std::uint32_t column(const StepBits& step, int n) {
    return n == 0 ? step.words.first : step.words.second;
  }
  CAIRN_HD static float value(const StepBits& step, int n) {
    const auto high = bits_as<std::uint32_t>(step.high_bits);
    return n == 0 ? restore_low_bits(wide_value(high), step.low_bits.first)
                  : restore_low_bits(wide_value(high >> 16), step.low_bits.second);
  }
};

struct ExactSteps {
  static constexpr int entries = 1;
  static constexpr bool has_high_bits = false;
  static constexpr bool has_low_bits = true;

  CAIRN_HD static std::uint32_t column(const StepBits& step, int /*n*/) { return step.words.first; }
  CAIRN_HD static double value(const StepBits& step, int /*n*/) {
    return exact_value(step.words, step.low_bits);
  }
};

// A layout says where a lane's steps are.
template <class Encoding>
struct PaddedLane {
  static constexpr bool has_last_word = false;
  Span<const WordPair> words;
  Span<const HighBitsPair> high_bits;
  Span<const LowBitsPair> low_bits;

  CAIRN_HD PaddedLane(const SlicedView& A, const Slice& slice, int lane)
      : words(A.words), high_bits(A.high_bits), low_bits(A.low_bits) {
    advance(slice.place(0, lane));
  }
  CAIRN_HD StepBits load(int step) const {
    const int place = step * slice_lanes;
    return {read_once(words[place]), Encoding::has_high_bits ? read_once(high_bits[place]) : HighBitsPair{},
            Encoding::has_low_bits ? read_once(low_bits[place]) : LowBitsPair{}};
  }
  CAIRN_HD void skip(int steps) { advance(Offset{steps} * slice_lanes); }

 private:
  CAIRN_HD void advance(Offset pairs) {
    words = words.from(pairs);
    if (Encoding::has_high_bits) high_bits = high_bits.from(pairs);
    if (Encoding::has_low_bits) low_bits = low_bits.from(pairs);
  }
};

// Its steps share cache lines, so they are not read with read_once.
template <class Encoding>
struct RaggedLane {
  static constexpr bool has_last_word = true;
  const SlicedView& A;
  std::uint32_t directory;  // Its place, which is below 2^32 like all of a ragged matrix.
  int lane;

  CAIRN_HD RaggedLane(const SlicedView& matrix, const Slice& slice, int own_lane)
      : A(matrix), directory(slice.start * Slice::alignment), lane(own_lane) {
    // The first words need not wait for the directory. Asking for more costs the cache more than it gains.
    const Offset line = slice.first() + Offset{16} * lane;
    if (lane < smaller(2 * slice.length() + 1, 10) && line < A.words.size) prefetch(A.words.data + line);
  }
  CAIRN_HD StepBits load(int step) const {
    const RaggedStep entry(A.words.from(directory)[1 + step], lane);
    if (!entry.taken()) return {};
    return {A.words[entry.place()], Encoding::has_high_bits ? A.high_bits[entry.place()] : HighBitsPair{},
            Encoding::has_low_bits ? A.low_bits[entry.place()] : LowBitsPair{}};
  }
  // As the first entry of a step. It must be read before any skip.
  CAIRN_HD StepBits last_word() const {
    const RaggedStep entry(A.words[directory], lane);
    if (!entry.taken()) return {};
    return {{entry.half_of(A.words)},
            {Encoding::has_high_bits ? entry.half_of(A.high_bits) : std::uint16_t{0}},
            {Encoding::has_low_bits ? entry.half_of(A.low_bits) : std::int16_t{0}}};
  }
  CAIRN_HD void skip(int steps) { directory += steps; }
};

// The sum of a_ij (x_j - own) over a lane's steps.
template <class T, class Encoding, template <class> class Layout>
struct LaneSum {
  using Lane = Layout<Encoding>;
  // As many steps as leave the registers enough.
  static constexpr int longest_run =
      Encoding::has_high_bits ? 4 - Encoding::has_low_bits - Lane::has_last_word : 4;
  Encoding encoding;
  Span<const T> x;  // From where the encoding's columns count.
  T own;

  CAIRN_HD T of(const SlicedView& A, const Slice& slice, int lane_number) const {
    Lane lane(A, slice, lane_number);
    T total = 0;
    if constexpr (Lane::has_last_word) {
      const StepBits last = lane.last_word();
      total = encoding.value(last, 0) * (x[encoding.column(last, 0)] - own);
    }
    int length = slice.length();
    CAIRN_NO_UNROLL
    for (; length >= longest_run; length -= longest_run, lane.skip(longest_run))
      total = run<longest_run>(lane, total);
    return rest<longest_run - 1>(lane, length, total);
  }

  template <int N>
  CAIRN_HD T run(const Lane& lane, T total) const {
    StepBits steps[N];
    T others[N][Encoding::entries];
    CAIRN_UNROLL
    for (int u = 0; u < N; ++u) steps[u] = lane.load(u);
    CAIRN_UNROLL
    for (int u = 0; u < N; ++u) {
      CAIRN_UNROLL
      for (int n = 0; n < Encoding::entries; ++n) others[u][n] = x[encoding.column(steps[u], n)];
    }
    CAIRN_UNROLL
    for (int u = 0; u < N; ++u) {
      CAIRN_UNROLL
      for (int n = 0; n < Encoding::entries; ++n) total += encoding.value(steps[u], n) * (others[u][n] - own);
    }
    return total;
  }

  template <int Most>
  CAIRN_HD T rest(const Lane& lane, int length, T total) const {
    if constexpr (Most == 0) {
      return total;
    } else {
      return length == Most ? run<Most>(lane, total) : rest<Most - 1>(lane, length, total);
    }
  }
};

template <class T, Values Precision, template <class> class Layout>
struct SliceReader {
  // The fewest with which a product does not spill.
  static constexpr int registers = is_batch<T> ? 64 : sizeof(T) == 8 ? 40 : 32;

  CAIRN_HD static auto row_sums(const SlicedView& A) {
    if constexpr (Precision == Values::exact) {
      return A.exact_row_sums;
    } else {
      return A.row_sums;
    }
  }

  // Without the slice's scale.
  CAIRN_HD static T product(const SlicedView& A, const Slice& slice, int lane, Span<const T> x, T own) {
    if constexpr (Precision == Values::exact) {
      return LaneSum<T, ExactSteps, Layout>{{}, x, own}.of(A, slice, lane);
    } else {
      constexpr bool low_bits = Precision == Values::with_low_bits;
      if (slice.wide()) return LaneSum<T, WideSteps<low_bits>, Layout>{{}, x, own}.of(A, slice, lane);
      const Span<const T> near{in_register(x.data + slice.base), x.size - slice.base};
      return LaneSum<T, NarrowSteps<low_bits>, Layout>{{WordDecoder(slice)}, near, own}.of(A, slice, lane);
    }
  }
};

}  // namespace cairn
