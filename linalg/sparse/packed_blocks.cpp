#include "linalg/sparse/packed_blocks.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/block_operator.hpp"

namespace cairn {
namespace {

constexpr int bias = 1 << 15;  // Added to the 16-bit integers.

template <int N, BlockValues Values>
struct PackedBlock {
  static constexpr bool fixed = Values == BlockValues::fixed16;
  static constexpr int pairs = (2 + (fixed ? (N * N + 2) / 2 : N * N)) / 2;
  static constexpr int group = 32;
  std::uint32_t word[2 * pairs];

  static Offset pairs_for(Offset blocks) { return ceil_div(blocks, group) * group * pairs; }
  CAIRN_HD static Offset place(Offset k) { return (k & -group) * pairs + (k & (group - 1)); }

  CAIRN_HD void load(Span<const WordPair> words, Offset k) {
    CAIRN_UNROLL
    for (int p = 0; p < pairs; ++p) {
      const WordPair pair = words[place(k) + Offset{p} * group];
      word[2 * p] = pair.first;
      word[2 * p + 1] = pair.second;
    }
  }
  CAIRN_HD void store(Span<WordPair> words, Offset k) const {
    CAIRN_UNROLL
    for (int p = 0; p < pairs; ++p) words[place(k) + Offset{p} * group] = {word[2 * p], word[2 * p + 1]};
  }

  CAIRN_HD Index column() const { return static_cast<Index>(word[0]); }
  CAIRN_HD std::uint32_t half(int n) const { return word[1 + n / 2] >> (16 * (n % 2)) & 0xFFFFU; }
  // Entry n is value(n) times unit(). The integer becomes the mantissa of 2^23, which is cheaper than a
  // conversion.
  CAIRN_HD float value(int n) const {
    if constexpr (fixed)
      return bits_as<float>(0x4B000000U | half(n)) - (0x1p23F + bias);
    else
      return bits_as<float>(word[1 + n]);
  }
  CAIRN_HD float unit() const {
    if constexpr (fixed)
      return bits_as<float>(half(N * N) << 16);
    else
      return 1;
  }

  CAIRN_HD void set(Index column, SmallMatrix<N, N, float>& block) {
    CAIRN_UNROLL
    for (std::uint32_t& each : word) each = 0;
    word[0] = static_cast<std::uint32_t>(column);
    if constexpr (fixed) {
      float largest = 0;
      block.each([&](int r, int c) { largest = larger(largest, fabsf(block[r][c])); });
      // The unit keeps the upper half of its bits, rounded up so that no integer overflows.
      const std::uint32_t upper = (bits_as<std::uint32_t>(larger(largest / (bias - 1), 0x1p-120F)) >> 16) + 1;
      const float inverse = 1 / bits_as<float>(upper << 16);
      const auto put = [&](int n, std::uint32_t bits) { word[1 + n / 2] |= bits << (16 * (n % 2)); };
      put(N * N, upper);
      block.each([&](int r, int c) {
        put(r * N + c, static_cast<std::uint32_t>(static_cast<int>(rintf(block[r][c] * inverse)) + bias));
      });
    } else {
      block.each([&](int r, int c) { word[1 + r * N + c] = bits_as<std::uint32_t>(block[r][c]); });
    }
  }
};

// The blocks after the diagonal one move up by one place.
template <int N, BlockValues Values>
struct PackRow {
  BlockView<double> A;
  double scale;
  Span<Offset> ptr;
  Span<WordPair> words;
  Span<float> row_sums;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    constexpr BlockSize<N> size;
    const Range<Offset> row = A.row(i);
    Offset diagonal = 0;
    for (const Offset k : team.share(row)) diagonal = A.col[k] == i ? k : diagonal;
    diagonal = team.max(diagonal);
    SmallMatrix sum(size, size);
    for (const Offset k : team.share(row)) {
      const auto exact = A.block(row, k);
      SmallMatrix<N, N, float> rounded(size, size);
      sum.each([&](int r, int c) {
        sum[r][c] += exact(r, c);
        rounded[r][c] = static_cast<float>(scale * exact(r, c));
      });
      if (k == diagonal) continue;
      PackedBlock<N, Values> packed;
      packed.set(A.col[k], rounded);
      packed.store(words, k - i - (k > diagonal ? 1 : 0));
    }
    sum.sum_over(team);
    if (!team.leads()) return;
    ptr[i + 1] = row.last - i - 1;
    sum.each(
        [&](int r, int c) { row_sums[(Offset{i} * N + r) * N + c] = static_cast<float>(scale * sum[r][c]); });
  }
};

template <int N, BlockValues Values, class T>
struct MultiplyRow {
  Span<const Offset> ptr;
  Span<const WordPair> words;
  Span<const float> row_sums;
  Span<const T> x;
  Span<const T> in;
  T sign;
  Span<T> out;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> row{ptr[i], ptr[i + 1]};
    T own[N];
    Totals<T, N> sum;
    CAIRN_UNROLL
    for (int c = 0; c < N; ++c) own[c] = x[Offset{i} * N + c];
    for (const Offset k : team.share(row)) {
      PackedBlock<N, Values> block;
      block.load(words, k);
      CAIRN_UNROLL
      for (int c = 0; c < N; ++c) {
        const T difference = (x[Offset{block.column()} * N + c] - own[c]) * block.unit();
        CAIRN_UNROLL
        for (int r = 0; r < N; ++r) sum[r] += block.value(r * N + c) * difference;
      }
    }
    sum = team.merge(sum);
    for (const int r : team.share(below(N))) {
      const Offset at = Offset{i} * N + r;
      T product = 0;
      CAIRN_UNROLL
      for (int c = 0; c < N; ++c) product += row_sums[at * N + c] * own[c] + (c == r ? sum[c] : 0);
      out[at] = (in.empty() ? 0 : in[at]) + sign * product;
    }
  }
};

template <int N, BlockValues Values>
class PackedBlocks final : public BlockOperator {
 public:
  PackedBlocks(const Exec& exec, const BlockView<double>& A, double scale)
      : exec_(exec),
        rows_(A.rows()),
        lanes_(lanes_for(rows_, N * A.col.size * 2 / 3)),
        ptr_(exec, A.ptr.size),
        words_(exec, PackedBlock<N, Values>::pairs_for(A.col.size - rows_)),
        row_sums_(exec, Offset{rows_} * N * N) {
    room_ = {exec, Offset{rows_} * N};
    set_zero(exec, ptr_.span().first(1));
    for_each_row(exec, {rows_, A.val.bytes() + A.col.bytes() + bytes(), lanes_},
                 PackRow<N, Values>{A, scale, ptr_.span(), words_.span(), row_sums_.span()});
  }

  void multiply(Span<const float> x, Span<const float> in, float sign, Span<float> out) const override {
    launch(x, in, sign, out);
  }
  void multiply(Span<const double> x, Span<const double> in, double sign, Span<double> out) const override {
    launch(x, in, sign, out);
  }

 private:
  Offset bytes() const { return ptr_.bytes() + words_.bytes() + row_sums_.bytes(); }

  template <class T>
  void launch(Span<const T> x, Span<const T> in, T sign, Span<T> out) const {
    const Offset vectors = Offset{rows_} * N * Offset{sizeof(T)} * (in.empty() ? 2 : 3);
    for_each_row(exec_, {rows_, bytes() + vectors, lanes_},
                 MultiplyRow<N, Values, T>{ptr_.view(), words_.view(), row_sums_.view(), x, in, sign, out});
  }

  const Exec& exec_;
  Index rows_;
  int lanes_;
  Buffer<Offset> ptr_;
  Buffer<WordPair> words_;
  Buffer<float> row_sums_;
};

template <int N>
std::shared_ptr<const BlockOperator> pack(const Exec& exec, const BlockView<double>& A, double scale,
                                          BlockValues values) {
  if (values == BlockValues::fp32)
    return std::make_shared<PackedBlocks<N, BlockValues::fp32>>(exec, A, scale);
  return std::make_shared<PackedBlocks<N, BlockValues::fixed16>>(exec, A, scale);
}

}  // namespace

Operator pack_blocks(const Exec& exec, const BlockView<double>& A, Index columns, double scale,
                     BlockValues values) {
  const auto stage = exec.ledger().open(Stage::packing);
  Operator packed{&exec, {A.rows() * A.height, columns * A.width, A.val.size}, scale};
  packed.blocks = (A.height == 2 ? pack<2> : A.height == 3 ? pack<3> : pack<6>)(exec, A, scale, values);
  return packed;
}

}  // namespace cairn
