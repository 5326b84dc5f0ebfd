#include <algorithm>
#include <bit>

#include "linalg/exec/host/instruction_sets.hpp"
#include "linalg/sparse/sliced.hpp"

namespace cairn {
namespace {

static_assert(std::endian::native == std::endian::little);

// Eight lanes, in whatever vector registers the instruction set has. Vectors are never passed by value, since
// that would tie them to one instruction set.
constexpr int group = 8;
using Floats [[gnu::vector_size(4 * group)]] = float;
using Doubles [[gnu::vector_size(8 * group)]] = double;
using Words [[gnu::vector_size(4 * group)]] = std::int32_t;
using Longs [[gnu::vector_size(4 * group)]] = std::int64_t;
using TwoLongs [[gnu::vector_size(16)]] = std::int64_t;
template <class T>
using Vector = std::conditional_t<std::is_same_v<T, float>, Floats, Doubles>;

constexpr Words lanes{0, 1, 2, 3, 4, 5, 6, 7};
constexpr Offset pairs_ahead = 512;  // How far a prefetch reaches.

[[gnu::always_inline]] inline bool all_zero(const Words& words) {
  const auto longs = reinterpret_cast<Longs>(words);
  const TwoLongs both = TwoLongs{longs[0], longs[1]} | TwoLongs{longs[2], longs[3]};
  return (both[0] | both[1]) == 0;
}

// One step of eight lanes.
struct Step {
  Words first;
  Words second;

  [[gnu::always_inline]] explicit Step(const WordPair* pairs) {
    Floats low;
    Floats high;
    std::memcpy(&low, pairs, sizeof(low));
    std::memcpy(&high, pairs + group / 2, sizeof(high));
    // Two cheap shuffles, of which the first stays within halves of the registers.
    const auto even =
        reinterpret_cast<Longs>(Floats{low[0], low[2], high[0], high[2], low[4], low[6], high[4], high[6]});
    const auto odd =
        reinterpret_cast<Longs>(Floats{low[1], low[3], high[1], high[3], low[5], low[7], high[5], high[7]});
    first = reinterpret_cast<Words>(Longs{even[0], even[2], even[1], even[3]});
    second = reinterpret_cast<Words>(Longs{odd[0], odd[2], odd[1], odd[3]});
  }
};

// The sums of a_ij (x_j - own) over eight lanes of a slice, without its scale.
template <bool WithLowBits, class T>
struct GroupSum {
  const SlicedView& A;
  const Vector<T>& own;
  Vector<T> total{};

  [[gnu::always_inline]] void add(Offset place, const Floats& first, const Floats& second,
                                  const Vector<T>& for_first, const Vector<T>& for_second) {
    Words low{};
    if constexpr (WithLowBits) std::memcpy(&low, &A.low_bits[place], sizeof(low));
    const auto a = reinterpret_cast<Floats>(reinterpret_cast<Words>(first) + (low << 16 >> 16));
    const auto b = reinterpret_cast<Floats>(reinterpret_cast<Words>(second) + (low >> 16));
    total += __builtin_convertvector(a, Vector<T>) * (for_first - own) +
             __builtin_convertvector(b, Vector<T>) * (for_second - own);
  }

  [[gnu::always_inline]] void add_gathered(Offset place, const Floats& first, const Floats& second,
                                           const T* x, std::uint32_t mask) {
    const auto a = [&](int n) { return x[A.words[place + n].first & mask]; };
    const auto b = [&](int n) { return x[A.words[place + n].second & mask]; };
    add(place, first, second, Vector<T>{a(0), a(1), a(2), a(3), a(4), a(5), a(6), a(7)},
        Vector<T>{b(0), b(1), b(2), b(3), b(4), b(5), b(6), b(7)});
  }

  [[gnu::always_inline]] void add_wide(const Slice& slice, int lane, const T* x) {
    for (const int step : below(slice.length())) {
      const Offset place = slice.place(step, lane);
      Words high;
      std::memcpy(&high, &A.high_bits[place], sizeof(high));
      add_gathered(place, reinterpret_cast<Floats>(high << 16), reinterpret_cast<Floats>(high & ~0xFFFF), x,
                   UINT32_MAX);
    }
  }

  // Gathering x is most of a product's work, so it begins only at the first step in which some lane's columns
  // are not one more than those of the lane before it.
  [[gnu::always_inline]] void add_narrow(const Slice& slice, int lane, const T* x) {
    const WordDecoder decoder(slice);
    const std::int32_t mask = decoder.column_mask;
    x += slice.base;
    Offset place = slice.place(0, lane);
    const Offset end = slice.place(slice.length(), lane);
    const Offset ahead = std::min(pairs_ahead, A.words.size - slice.place(slice.length(), 0));
    const auto expect = [&] {
      prefetch(A.words.data + place + ahead);
      if constexpr (WithLowBits) prefetch(A.low_bits.data + place + ahead);
    };
    const auto decode = [&](const Words& words, Floats& values) {
      values = reinterpret_cast<Floats>((words >> decoder.shift) & decoder.value_mask) * WordDecoder::factor;
    };
    Floats first;
    Floats second;
    for (; place < end; place += slice_lanes) {
      const Step step(&A.words[place]);
      const auto a = static_cast<std::int32_t>(A.words[place].first & mask);
      const auto b = static_cast<std::int32_t>(A.words[place].second & mask);
      if (!all_zero((((step.first & mask) - lanes) ^ a) | (((step.second & mask) - lanes) ^ b))) break;
      expect();
      Vector<T> for_first;
      Vector<T> for_second;
      std::memcpy(&for_first, x + a, sizeof(for_first));
      std::memcpy(&for_second, x + b, sizeof(for_second));
      decode(step.first, first);
      decode(step.second, second);
      add(place, first, second, for_first, for_second);
    }
    for (; place < end; place += slice_lanes) {
      const Step step(&A.words[place]);
      expect();
      decode(step.first, first);
      decode(step.second, second);
      add_gathered(place, first, second, x, mask);
    }
  }
};

// `own` and `row_sums` have a value for each lane.
template <bool WithLowBits, class T>
[[gnu::always_inline]] inline void multiply_groups(const SlicedView& A, const Slice& slice, const T* x,
                                                   const T* own, const float* row_sums, T* products) {
  for (int lane = 0; lane < slice_lanes; lane += group) {
    Vector<T> own_values;
    std::memcpy(&own_values, own + lane, sizeof(own_values));
    GroupSum<WithLowBits, T> sum{A, own_values};
    slice.wide() ? sum.add_wide(slice, lane, x) : sum.add_narrow(slice, lane, x);
    Floats sums;
    std::memcpy(&sums, row_sums + lane, sizeof(sums));
    const Vector<T> product =
        T{slice.scale} * sum.total + __builtin_convertvector(sums, Vector<T>) * own_values;
    std::memcpy(products + lane, &product, sizeof(product));
  }
}

// The values from `first` on, as one for each lane. Only the last slice's are copied.
template <class T>
const T* for_lanes(const T* values, Index first, Index count, T* spare) {
  static constexpr T zeros[slice_lanes] = {};
  if (count == 0) return zeros;
  if (count - first >= slice_lanes) return values + first;
  std::fill(std::copy(values + first, values + count, spare), spare + slice_lanes, T{0});
  return spare;
}

template <class T>
[[gnu::always_inline]] inline void multiply_rows(const SlicedView& matrix, Index slice, bool with_low_bits,
                                                 const T* x, T* products) {
  const SlicedView A = matrix;
  const auto square_rows = static_cast<Index>(A.row_sums.size);
  T spare_own[slice_lanes];
  float spare_sums[slice_lanes];
  const T* own = for_lanes(x, slice * slice_lanes, square_rows, spare_own);
  const float* row_sums = for_lanes(A.row_sums.data, slice * slice_lanes, square_rows, spare_sums);
  const Slice header = A.slices[slice];
  if (with_low_bits) {
    multiply_groups<true>(A, header, x, own, row_sums, products);
  } else {
    multiply_groups<false>(A, header, x, own, row_sums, products);
  }
}

CAIRN_FOR_EACH_INSTRUCTION_SET
void multiply_floats(const SlicedView& A, Index slice, bool with_low_bits, const float* x, float* products) {
  multiply_rows(A, slice, with_low_bits, x, products);
}

CAIRN_FOR_EACH_INSTRUCTION_SET
void multiply_doubles(const SlicedView& A, Index slice, bool with_low_bits, const double* x,
                      double* products) {
  multiply_rows(A, slice, with_low_bits, x, products);
}

}  // namespace

void multiply_slice(const SlicedView& A, Index slice, bool with_low_bits, const float* x, float* products) {
  multiply_floats(A, slice, with_low_bits, x, products);
}

void multiply_slice(const SlicedView& A, Index slice, bool with_low_bits, const double* x, double* products) {
  multiply_doubles(A, slice, with_low_bits, x, products);
}

}  // namespace cairn
