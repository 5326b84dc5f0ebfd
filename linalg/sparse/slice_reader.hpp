// One lane's share of a sliced product on a device.
#pragma once

#include "linalg/sparse/batch.hpp"
#include "linalg/sparse/sliced.hpp"

namespace cairn {

template <class T, bool WithLowBits, bool Ragged>
class SliceReader {
 public:
  // The fewest with which a product does not spill.
  static constexpr int registers = is_batch<T> ? 64 : sizeof(T) == 8 || (WithLowBits && Ragged) ? 40 : 32;
  // Whether those leave an epilogue no room for a second value.
  static constexpr bool tight = !is_batch<T> && (Ragged || sizeof(T) == 8);

  // Asks for all of the slice at once, a 128-byte line a lane.
  CAIRN_HD SliceReader(const SlicedView& A, const Slice& slice, int lane)
      : A_(A), slice_(slice), lane_(lane) {
    const Offset place = slice.place(0, 16 * lane);
    if (lane >= 2 * slice.length() + (Ragged ? 1 : 0) || (Ragged && place >= A.words.size)) return;
    prefetch(A.words.data + place);
    if (WithLowBits && lane % 2 == 0 && place < A.low_bits.size) prefetch(A.low_bits.data + place);
  }

  // The sum of a_ij (x_j - own), without the slice's scale.
  CAIRN_HD T product(Span<const T> x, T own) const {
    T total = 0;
    if (slice_.wide()) {
      int step = 0;
      CAIRN_NO_UNROLL
      for (; step + 4 <= slice_.length(); step += 4) total += wide_steps<4>(step, x, own);
      if (step + 3 == slice_.length()) total += wide_steps<3>(step, x, own);
      if (step + 2 == slice_.length()) total += wide_steps<2>(step, x, own);
      if (step + 1 == slice_.length()) total += wide_steps<1>(step, x, own);
      return total;
    }
    const WordDecoder decoder(slice_);
    if constexpr (Ragged) total = last_word(decoder, x, own);
    int step = 0;
    CAIRN_NO_UNROLL
    for (; step + 4 <= slice_.length(); step += 4) total += narrow_steps<4>(decoder, step, x, own);
    const int left = slice_.length() - step;
    if (left == 3) total += narrow_steps<3>(decoder, step, x, own);
    if (left == 2) total += narrow_steps<2>(decoder, step, x, own);
    if (left == 1) total += narrow_steps<1>(decoder, step, x, own);
    return total;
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

  // Loads the words of N steps before any x, so that they are all in flight together.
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

  // The same for a wide slice.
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

}  // namespace cairn
