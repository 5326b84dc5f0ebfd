#include "linalg/dist/block_transfer.hpp"

#include "linalg/dist/node_matrix.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/block_operator.hpp"

namespace cairn {
namespace {

// out = in + sign (the product with x).
template <class T>
struct Operands {
  Span<const T> x;
  Span<const T> in;
  T sign;
  Span<T> out;

  CAIRN_HD void write(Offset i, T product) const { out[i] = (in.empty() ? 0 : in[i]) + sign * product; }
};

template <int H, int W, class T>
struct ProlongRow {
  BlockSize<H> height;
  BlockSize<W> width;
  BlockView<float> P;
  Operands<T> vectors;

  CAIRN_HD void operator()(Index i) const {
    T sum = 0;
    for (const Offset k : P.row(i / height)) {
      T p[BlockSize<W>::most];
      T x[BlockSize<W>::most];
      load_row(width, P.val, k * height + i % height, p);
      load_row(width, vectors.x, P.col[k], x);
      CAIRN_UNROLL
      for (int c = 0; c < width; ++c) sum += p[c] * x[c];
    }
    vectors.write(i, sum);
  }
};

// A lane takes one row of a block at a time.
template <int H, int W, class T>
struct RestrictNode {
  BlockSize<H> height;
  BlockSize<W> width;
  Span<const Offset> ptr;
  Span<const Index> row;
  Span<const std::uint32_t> position;
  Span<const float> P;
  Operands<T> vectors;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index node) const {
    const Offset first = ptr[node];
    SmallMatrix<1, W, T> sum({}, width);
    for (const Index n : team.share(below(static_cast<Index>(ptr[node + 1] - first) * height))) {
      const Offset t = first + n / height;
      T p[BlockSize<W>::most];
      load_row(width, P, Offset{position[t]} * height + n % height, p);
      const T x = vectors.x[Offset{row[t]} * height + n % height];
      sum.add_outer_product(&x, p);
    }
    sum.sum_over(team);
    if (team.leads()) sum.each([&](int, int c) { vectors.write(Offset{node} * width + c, sum[0][c]); });
  }
};

enum class Direction { prolong, restrict };

class TransferOperator final : public BlockOperator {
 public:
  TransferOperator(std::shared_ptr<const BlockTransfer> transfer, Direction direction)
      : transfer_(std::move(transfer)), direction_(direction) {}

  void multiply(Span<const float> x, Span<const float> in, float sign, Span<float> out) const override {
    launch(Operands<float>{x, in, sign, out});
  }
  void multiply(Span<const double> x, Span<const double> in, double sign, Span<double> out) const override {
    launch(Operands<double>{x, in, sign, out});
  }

 private:
  template <class T>
  void launch(const Operands<T>& vectors) const {
    const Exec& exec = transfer_->exec();
    const BlockMatrix<float>& P = direction_ == Direction::prolong ? transfer_->P.local : transfer_->Q();
    const BlockColumns& R = transfer_->R;
    const Offset rows = Offset{P.pattern.rows} * P.height;
    const Offset bytes = P.bytes() + 2 * rows * Offset{sizeof(T)};
    with_sizes(P.height, P.width, [&]<int H, int W>(BlockSize<H> height, BlockSize<W> width) {
      if (direction_ == Direction::prolong) {
        for_each(exec, {rows, bytes}, ProlongRow<H, W, T>{height, width, P.view(), vectors});
      } else {
        for_each_row(exec, {R.count(), bytes, lanes_for(R.count(), P.blocks() * height)},
                     RestrictNode<H, W, T>{height, width, R.ptr.view(), R.row.view(), R.position.view(),
                                           P.val.view(), vectors});
      }
    });
  }

  std::shared_ptr<const BlockTransfer> transfer_;
  Direction direction_;
};

struct WidenRow {
  BlockView<float> from;
  BlockSpan<double> to;

  CAIRN_HD void operator()(Index i) const {
    const Range<Offset> row = from.row(i);
    for (const Offset k : row) {
      for (const int e : below(to.height * to.width))
        to.block(row, k)(e / to.width, e % to.width) = from.block(row, k)(e / to.width, e % to.width);
    }
  }
};

}  // namespace

BlockTransfer::BlockTransfer(Rectangular<float> prolongator, std::optional<BlockMatrix<float>> left,
                             std::shared_ptr<const Halo> halo)
    : P(std::move(prolongator)), distinct_Q(std::move(left)), node_halo(std::move(halo)) {
  const auto stage = exec().ledger().open(Stage::transpose);
  R = by_columns(exec(), Q().pattern);
  scalar_halo = std::make_shared<Halo>(exec(), unknowns_of(exec(), P.columns, P.local.width));
}

PackedTransfer pack_transfer(const std::shared_ptr<const BlockTransfer>& transfer) {
  const BlockMatrix<float>& P = transfer->P.local;
  const Index fine = P.pattern.rows * P.height;
  const Index coarse = P.pattern.columns * P.width;
  Operator prolongation{&transfer->exec(), {fine, coarse, P.val.size()}};
  Operator restriction{&transfer->exec(), {coarse, fine, transfer->Q().val.size()}};
  prolongation.blocks = std::make_shared<TransferOperator>(transfer, Direction::prolong);
  restriction.blocks = std::make_shared<TransferOperator>(transfer, Direction::restrict);
  return {{std::move(prolongation), transfer->scalar_halo}, std::move(restriction)};
}

Csr scalar_prolongator(const BlockTransfer& transfer) {
  const Exec& exec = transfer.exec();
  const BlockMatrix<float>& P = transfer.P.local;
  auto wide = with_values<double>(exec, clone(exec, P.pattern), P.height, P.width, BlockLayout::as_csr);
  for_each(exec, {P.pattern.rows, P.bytes() + wide.bytes()}, WidenRow{P.view(), wide.span()});
  return to_scalars(exec, std::move(wide));
}

}  // namespace cairn
