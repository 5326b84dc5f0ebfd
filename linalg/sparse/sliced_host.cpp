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

// Gathering x is most of a product's work, so it is done only where the lanes' columns do not run on.
template <bool WithLowBits, class T>
[[gnu::always_inline]] inline void add_narrow_steps(const SlicedView& A, const Slice& slice, int lane,
                                                    const T* x, const T* own, T* sums) {
  using Values = std::conditional_t<std::is_same_v<T, float>, Floats, Doubles>;
  const WordDecoder decoder(slice);
  const auto load = [](auto& vector, const void* from) { std::memcpy(&vector, from, sizeof(vector)); };
  constexpr Words lanes{0, 1, 2, 3, 4, 5, 6, 7};
  x += slice.base;
  Values own_values;
  load(own_values, own + lane);
  Values total{};
  for (int step = 0; step < slice.length(); ++step) {
    const Offset place = slice.place(step, lane);
    const Offset ahead = std::min(place + 1024, A.words.size - 1);
    prefetch(A.words.data + ahead);
    Words low;
    Words high;
    load(low, &A.words[place]);
    load(high, &A.words[place + group / 2]);
#ifdef __clang__
    const Words words[2] = {__builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14),
                            __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15)};
#else
    const Words words[2] = {__builtin_shuffle(low, high, 2 * lanes),
                            __builtin_shuffle(low, high, 2 * lanes + 1)};
#endif
    Words low_bits{};
    if constexpr (WithLowBits) {
      prefetch(A.low_bits.data + std::min(ahead, A.low_bits.size - 1));
      load(low_bits, &A.low_bits[place]);
    }

    const Words columns[2] = {words[0] & decoder.column_mask, words[1] & decoder.column_mask};
    const auto breaks = reinterpret_cast<Longs>(((columns[0] - lanes) ^ columns[0][0]) |
                                                ((columns[1] - lanes) ^ columns[1][0]));
    Values values[2] = {};
    if ((breaks[0] | breaks[1] | breaks[2] | breaks[3]) == 0) {
      load(values[0], x + columns[0][0]);
      load(values[1], x + columns[1][0]);
    } else {
      const auto at = [&](int n, int half) {
        const WordPair& pair = A.words[place + n];
        return x[(half == 0 ? pair.first : pair.second) & decoder.column_mask];
      };
      for (const int half : {0, 1}) {
        values[half] = Values{at(0, half), at(1, half), at(2, half), at(3, half),
                              at(4, half), at(5, half), at(6, half), at(7, half)};
      }
    }

    Values sum{};
    for (const int half : {0, 1}) {
      const Floats rounded =
          reinterpret_cast<Floats>((words[half] >> decoder.shift) & decoder.value_mask) * WordDecoder::factor;
      const Words low = half == 0 ? low_bits << 16 >> 16 : low_bits >> 16;
      const auto entries = reinterpret_cast<Floats>(reinterpret_cast<Words>(rounded) + low);
      sum += __builtin_convertvector(entries, Values) * (values[half] - own_values);
    }
    total += sum;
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
  if (square) std::copy_n(x + first, rows, own);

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
