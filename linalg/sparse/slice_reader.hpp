// One lane's share of a sliced product on a device.
#pragma once

#include "linalg/sparse/batch.hpp"
#include "linalg/sparse/sliced.hpp"

namespace cairn {

// Asks for all of a slice at once, one 128-byte line per lane.
template <bool WithLowBits, bool Ragged>
CAIRN_HD void prefetch_slice(const SlicedView& A, const Slice& slice, int lane) {
  const Offset place = slice.place(0, 16 * lane);
  if (lane >= 2 * slice.length() + (Ragged ? 1 : 0) || (Ragged && place >= A.words.size)) return;
  prefetch(A.words.data + place);
  if (WithLowBits && lane % 2 == 0 && place < A.low_bits.size) prefetch(A.low_bits.data + place);
}

// Adds steps(first, count) to `total` for runs of four steps and then the rest. The count is a constant, so
// that a run can load all of its words before any x, and have them in flight together.
template <class T, class Steps>
CAIRN_HD T sum_in_fours(int length, const Steps& steps, T total = 0) {
  int step = 0;
  CAIRN_NO_UNROLL
  for (; step + 4 <= length; step += 4) total += steps(step, std::integral_constant<int, 4>());
  const int left = length - step;
  if (left == 3) total += steps(step, std::integral_constant<int, 3>());
  if (left == 2) total += steps(step, std::integral_constant<int, 2>());
  if (left == 1) total += steps(step, std::integral_constant<int, 1>());
  return total;
}

template <class T, bool WithLowBits, bool Ragged>
class SliceReader {
 public:
  // The fewest with which a product does not spill.
  static constexpr int registers = is_batch<T> ? 64 : sizeof(T) == 8 || (WithLowBits && Ragged) ? 40 : 32;
  // Whether those leave an epilogue no room for a second value.
  static constexpr bool tight = !is_batch<T> && (Ragged || sizeof(T) == 8);

  CAIRN_HD static Span<const float> row_sums(const SlicedView& A) { return A.row_sums; }

  CAIRN_HD SliceReader(const SlicedView& A, const Slice& slice, int lane)
      : A_(A), slice_(slice), lane_(lane) {
    prefetch_slice<WithLowBits, Ragged>(A, slice, lane);
  }

  // The sum of a_ij (x_j - own), without the slice's scale.
  CAIRN_HD T product(Span<const T> x, T own) const {
    if (slice_.wide()) {
      return sum_in_fours<T>(slice_.length(), [&](int step, auto count) {
        return wide_steps<decltype(count)::value>(step, x, own);
      });
    }
    const WordDecoder decoder(slice_);
    return sum_in_fours<T>(
        slice_.length(),
        [&](int step, auto count) { return narrow_steps<decltype(count)::value>(decoder, step, x, own); },
        Ragged ? last_word(decoder, x, own) : T(0));
  }

 private:
  struct Pair {
    WordPair words;
    LowBitsPair low_bits;
  };

  // A lane that a ragged step leaves out gets zeros, which are padding. Ragged steps share cache lines.
  template <bool Low>
  CAIRN_HD Pair load(int step) const {
    if constexpr (Ragged) {
      const RaggedStep directory(A_.words[slice_.first() + 1 + step], lane_);
      if (!directory.taken()) return {};
      return {A_.words[directory.place()], Low ? A_.low_bits[directory.place()] : LowBitsPair{}};
    } else {
      const Offset place = slice_.place(step, lane_);
      return {read_once(A_.words[place]), Low ? read_once(A_.low_bits[place]) : LowBitsPair{}};
    }
  }

  CAIRN_HD static T term(const WordDecoder& decoder, std::uint32_t word, int low, Span<const T> x, T own) {
    return restore_low_bits(decoder.value(word), low) *
           (x[static_cast<std::uint32_t>(decoder.column(word))] - own);
  }

  CAIRN_HD T last_word(const WordDecoder& decoder, Span<const T> x, T own) const {
    const RaggedStep directory(A_.words[slice_.first()], lane_);
    if (!directory.taken()) return 0;
    const WordPair words = A_.words[directory.shared_place()];
    const LowBitsPair low_bits = WithLowBits ? A_.low_bits[directory.shared_place()] : LowBitsPair{};
    const bool first = directory.first_of_pair();
    return term(decoder, first ? words.first : words.second, first ? low_bits.first : low_bits.second, x,
                own);
  }

  template <int N>
  CAIRN_HD T narrow_steps(const WordDecoder& decoder, int step, Span<const T> x, T own) const {
    Pair pairs[N];
    CAIRN_UNROLL
    for (int u = 0; u < N; ++u) pairs[u] = load<WithLowBits>(step + u);
    T total = 0;
    CAIRN_UNROLL
    for (const auto& [words, low_bits] : pairs) {
      total += term(decoder, words.first, low_bits.first, x, own);
      total += term(decoder, words.second, low_bits.second, x, own);
    }
    return total;
  }

  template <int N>
  CAIRN_HD T wide_steps(int step, Span<const T> x, T own) const {
    WordPair pairs[N];
    CAIRN_UNROLL
    for (int u = 0; u < N; ++u) pairs[u] = load<false>(step + u).words;
    T total = 0;
    CAIRN_UNROLL
    for (const WordPair& pair : pairs) total += wide_value<WithLowBits>(pair) * (x[pair.first] - own);
    return total;
  }

  const SlicedView& A_;
  Slice slice_;
  int lane_;
};

// The same for an exact matrix.
class ExactSliceReader {
 public:
  static constexpr int registers = 40;
  static constexpr bool tight = true;

  CAIRN_HD static Span<const double> row_sums(const SlicedView& A) { return A.exact_row_sums; }

  CAIRN_HD ExactSliceReader(const SlicedView& A, const Slice& slice, int lane)
      : A_(A), slice_(slice), lane_(lane) {
    prefetch_slice<true, false>(A, slice, lane);
  }

  CAIRN_HD double product(Span<const double> x, double own) const {
    return sum_in_fours<double>(slice_.length(), [&](int step, auto run) {
      constexpr int count = decltype(run)::value;
      WordPair pairs[count];
      LowBitsPair low_bits[count];
      CAIRN_UNROLL
      for (int u = 0; u < count; ++u) {
        pairs[u] = read_once(A_.words[slice_.place(step + u, lane_)]);
        low_bits[u] = read_once(A_.low_bits[slice_.place(step + u, lane_)]);
      }
      double total = 0;
      CAIRN_UNROLL
      for (int u = 0; u < count; ++u) total += exact_value(pairs[u], low_bits[u]) * (x[pairs[u].first] - own);
      return total;
    });
  }

 private:
  const SlicedView& A_;
  Slice slice_;
  int lane_;
};

}  // namespace cairn
