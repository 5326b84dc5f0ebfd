#include "linalg/dist/block_galerkin.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/block_product.hpp"

namespace cairn {
namespace {

// P is rounded to fp32, which leaves a null vector about 1e-15 of its terms' size as energy.
constexpr double no_energy = 1e-13;

// The sum over i of p_ic^2 norms_i for each coarse unknown c. A zero column takes the smallest norm around
// it.
template <int H, int W>
struct TermMagnitudes {
  BlockSize<H> height;
  BlockSize<W> width;
  Span<const Offset> ptr;
  Span<const Index> row;
  Span<const std::uint32_t> position;
  Span<const float> P;
  Span<const double> norms;
  Span<double> magnitudes;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index node) const {
    const Range<Offset> terms{ptr[node], ptr[node + 1]};
    SmallMatrix sum(BlockSize<1>{}, width);
    double least = terms.size() > 0 ? HUGE_VAL : 0;
    for (const Offset n : team.share(Range<Offset>{terms.first * height, terms.last * height})) {
      const double norm = norms[Offset{row[n / height]} * height + n % height];
      double p[BlockSize<W>::most];
      load_row(width, P, Offset{position[n / height]} * height + n % height, p);
      sum.each([&](int, int c) { sum[0][c] += p[c] * p[c] * norm; });
      least = smaller(least, norm);
    }
    sum.sum_over(team);
    least = team.min(least);
    if (team.leads())
      sum.each([&](int, int c) { magnitudes[Offset{node} * width + c] = sum[0][c] > 0 ? sum[0][c] : least; });
  }
};

Buffer<double> term_magnitudes(const BlockTransfer& transfer, Span<const double> norms) {
  const BlockMatrix<float>& P = transfer.Q();
  const BlockColumns& R = transfer.R;
  Buffer<double> magnitudes(transfer.exec(), Offset{R.count()} * P.width);
  with_sizes(P.height, P.width, [&]<int H, int W>(BlockSize<H> height, BlockSize<W> width) {
    for_each_row(transfer.exec(),
                 {R.count(), P.bytes() + norms.bytes(), lanes_for(R.count(), P.blocks() * height)},
                 TermMagnitudes<H, W>{height, width, R.ptr.view(), R.row.view(), R.position.view(),
                                      P.val.view(), norms, magnitudes.span()});
  });
  transfer.scalar_halo->accumulate(magnitudes.span());
  return magnitudes;
}

struct MendNullBlockDiagonal {
  BlockSpan<double> A;
  Span<const double> magnitudes;
  double sign;

  CAIRN_HD void operator()(Index i) const {
    const Index node = i / A.height;
    double& diagonal = A.block(A.row(node), A.find(node, node))(i % A.height, i % A.height);
    if (fabs(diagonal) <= no_energy * magnitudes[i]) diagonal = sign * magnitudes[i];
  }
};

Rectangular<double> coarse_blocks(const NodeMatrix& A, const BlockTransfer& transfer, Offset room) {
  const Exec& exec = A.exec();
  const Rectangular<float>& P = transfer.P;
  if (A.graph.comm().size() == 1) {
    return {block_triple_product(exec, transfer.R, transfer.Q().val.view(), A.view(), P.local, room,
                                 BlockLayout::as_csr),
            clone(exec, P.columns)};
  }
  Rectangular<float> all = with_ghost_rows(A.graph.halo(), P);
  auto shares = block_triple_product(exec, transfer.R, transfer.Q().val.view(), A.view(), all.local, room,
                                     BlockLayout::by_blocks);
  all.local = {};
  return sum_shares(*transfer.node_halo, P.columns.owned(), {std::move(shares), std::move(all.columns)},
                    BlockLayout::as_csr);
}

}  // namespace

DistMatrix block_galerkin(const NodeMatrix& A, Span<const double> norms, const BlockTransfer& transfer,
                          double sign, Offset room) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::rap);
  Rectangular<double> coarse = coarse_blocks(A, transfer, room);
  const int size = coarse.local.height;
  const Offset rows = Offset{coarse.local.pattern.rows} * size;
  for_each(exec, {rows, 64 * rows},
           MendNullBlockDiagonal{coarse.local.span(), term_magnitudes(transfer, norms).view(), sign});
  return {exec, to_scalars(exec, std::move(coarse.local)), unknowns_of(exec, coarse.columns, size)};
}

}  // namespace cairn
