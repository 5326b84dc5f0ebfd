#include <algorithm>
#include <bit>

#include "linalg/sparse/sliced.hpp"

namespace cairn {
namespace {

static_assert(std::endian::native == std::endian::little);

// Eight lanes, in whatever vector registers the instruction set has.
constexpr int group = 8;
using Floats [[gnu::vector_size(4 * group)]] = float;
using Doubles [[gnu::vector_size(8 * group)]] = double;
using Words [[gnu::vector_size(4 * group)]] = std::int32_t;
using Longs [[gnu::vector_size(4 * group)]] = std::int64_t;

constexpr Words lanes{0, 1, 2, 3, 4, 5, 6, 7};

// One step of eight lanes. Vectors are never passed by value, since that would tie them to one instruction
// set.
template <bool WithLowBits>
struct NarrowStep {
  Words first;
  Words second;
  Words low_bits{};

  [[gnu::always_inline]] NarrowStep(const SlicedView& A, Offset place) {
    const Offset ahead = std::min(place + 1024, A.words.size - 1);
    prefetch(A.words.data + ahead);
    Words low;
    Words high;
    std::memcpy(&low, &A.words[place], sizeof(low));
    std::memcpy(&high, &A.words[place + group / 2], sizeof(high));
#ifdef __clang__
    first = __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14);
    second = __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
#else
    first = __builtin_shuffle(low, high, 2 * lanes);
    second = __builtin_shuffle(low, high, 2 * lanes + 1);
#endif
    if constexpr (WithLowBits) {
      prefetch(A.low_bits.data + std::min(ahead, A.low_bits.size - 1));
      std::memcpy(&low_bits, &A.low_bits[place], sizeof(low_bits));
    }
  }

  // Whether each lane's columns are one more than those of the lane before it.
  [[gnu::always_inline]] bool runs_on(const WordDecoder& decoder) const {
    const Words a = first & decoder.column_mask;
    const Words b = second & decoder.column_mask;
    const auto breaks = reinterpret_cast<Longs>(((a - lanes) ^ a[0]) | ((b - lanes) ^ b[0]));
    return (breaks[0] | breaks[1] | breaks[2] | breaks[3]) == 0;
  }

  // Adds the entries times these two vectors.
  template <class Values>
  [[gnu::always_inline]] void add_to(Values& total, const WordDecoder& decoder, const Values& for_first,
                                     const Values& for_second) const {
    Values sum{};
    const auto add = [&](const Words& words, const Words& low, const Values& factors) {
      const Floats rounded =
          reinterpret_cast<Floats>((words >> decoder.shift) & decoder.value_mask) * WordDecoder::factor;
      sum +=
          __builtin_convertvector(reinterpret_cast<Floats>(reinterpret_cast<Words>(rounded) + low), Values) *
          factors;
    };
    add(first, low_bits << 16 >> 16, for_first);
    add(second, low_bits >> 16, for_second);
    total += sum;
  }
};

// Gathering x is most of a product's work, so it begins only at the first step whose columns do not run on.
template <bool WithLowBits, class T>
[[gnu::always_inline]] inline void add_narrow_steps(const SlicedView& A, const Slice& slice, int lane,
                                                    const T* x, const T* own, T* sums) {
  using Values = std::conditional_t<std::is_same_v<T, float>, Floats, Doubles>;
  const WordDecoder decoder(slice);
  const std::uint32_t mask = decoder.column_mask;
  x += slice.base;
  Values own_values;
  std::memcpy(&own_values, own + lane, sizeof(own_values));
  Values total{};
  Offset place = slice.place(0, lane);
  const Offset end = slice.place(slice.length(), lane);
  for (; place < end; place += slice_lanes) {
    const NarrowStep<WithLowBits> step(A, place);
    if (!step.runs_on(decoder)) break;
    Values first;
    Values second;
    std::memcpy(&first, x + (A.words[place].first & mask), sizeof(first));
    std::memcpy(&second, x + (A.words[place].second & mask), sizeof(second));
    step.add_to(total, decoder, first - own_values, second - own_values);
  }
  for (; place < end; place += slice_lanes) {
    const auto a = [&](int n) { return x[A.words[place + n].first & mask]; };
    const auto b = [&](int n) { return x[A.words[place + n].second & mask]; };
    NarrowStep<WithLowBits>(A, place).add_to(
        total, decoder, Values{a(0), a(1), a(2), a(3), a(4), a(5), a(6), a(7)} - own_values,
        Values{b(0), b(1), b(2), b(3), b(4), b(5), b(6), b(7)} - own_values);
  }
  std::memcpy(sums + lane, &total, sizeof(total));
}

template <bool WithLowBits, class T>
[[gnu::always_inline]] inline void add_steps(const SlicedView& A, const Slice& slice, const T* __restrict x,
                                             const T* __restrict own, T* __restrict sums) {
  if (!slice.wide()) {
    for (int lane = 0; lane < slice_lanes; lane += group)
      add_narrow_steps<WithLowBits>(A, slice, lane, x, own, sums);
    return;
  }
  for (int step = 0; step < slice.length(); ++step) {
#pragma omp simd
    for (int lane = 0; lane < slice_lanes; ++lane) {
      const Offset place = slice.place(step, lane);
      const LowBitsPair low = WithLowBits ? A.low_bits[place] : LowBitsPair{};
      const auto term = [&](std::uint32_t column, std::uint16_t high, int low_bits) {
        return restore_low_bits(wide_value(high), low_bits) * (x[static_cast<Index>(column)] - own[lane]);
      };
      sums[lane] += term(A.words[place].first, A.high_bits[place].first, low.first) +
                    term(A.words[place].second, A.high_bits[place].second, low.second);
    }
  }
}

template <class T>
[[gnu::always_inline]] inline void multiply_rows(const SlicedView& A, Index slice, bool with_low_bits,
                                                 const T* x, T* products) {
  const Index first = slice * slice_lanes;
  const int rows = std::min(slice_lanes, A.rows - first);
  const bool square = !A.row_sums.empty();
  alignas(64) T own[slice_lanes] = {};
  alignas(64) T sums[slice_lanes] = {};
  // A constant length makes the usual copy a few vector moves, and no call.
  if (square && rows == slice_lanes) std::copy_n(x + first, slice_lanes, own);
  if (square && rows < slice_lanes) std::copy_n(x + first, rows, own);

  const Slice header = A.slices[slice];
  if (with_low_bits) {
    add_steps<true>(A, header, x, own, sums);
  } else {
    add_steps<false>(A, header, x, own, sums);
  }
  for (int r = 0; r < rows; ++r) products[r] = header.scale * sums[r];
  if (!square) return;
  for (int r = 0; r < rows; ++r) products[r] += A.row_sums[first + r] * own[r];
}

}  // namespace

// One binary serves login and compute nodes, so the instruction set is chosen at load time.
#ifdef __x86_64__
#define CAIRN_FOR_EACH_INSTRUCTION_SET __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CAIRN_FOR_EACH_INSTRUCTION_SET
#endif

CAIRN_FOR_EACH_INSTRUCTION_SET
void multiply_slice(const SlicedView& A, Index slice, bool with_low_bits, const float* x, float* products) {
  multiply_rows(A, slice, with_low_bits, x, products);
}

CAIRN_FOR_EACH_INSTRUCTION_SET
void multiply_slice(const SlicedView& A, Index slice, bool with_low_bits, const double* x, double* products) {
  multiply_rows(A, slice, with_low_bits, x, products);
}

}  // namespace cairn
