#include "coarsen/node_strength.hpp"

#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

constexpr float strongest_weight = 4096;

struct UnitScale {
  BlockView<double> A;
  Span<double> scales;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> row = A.row(i);
    for (const Offset k : team.share(row)) {
      if (A.col[k] != i) continue;
      for (const int r : below(A.height))
        scales[Offset{i} * A.height + r] = 1 / sqrt(fabs(A.block(row, k)(r, r)));
    }
  }
};

template <int N>
struct WeighCouplings {
  BlockSize<N> size;
  BlockView<double> A;
  Span<const double> scales;
  NodeStrengthOptions options;
  Span<std::uint8_t> degree;
  Span<Index> strong;
  Span<float> weights;
  Span<std::uint8_t> fixed;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Range<Offset> row = A.row(i);
    double own[BlockSize<N>::most];
    load_row(size, scales, i, own);
    SmallMatrix<1, N, float> squares({}, size);  // Of each unknown's couplings.
    float strongest = 0;
    for (const Offset k : team.share(row)) {
      const Index j = A.col[k];
      const auto block = A.block(row, k);
      double other[BlockSize<N>::most];
      load_row(size, scales, j, other);
      double total = 0;
      squares.each([&](int, int r) {
        double square = 0;
        CAIRN_UNROLL
        for (int c = 0; c < size; ++c) {
          const double entry = block(r, c) * own[r] * other[c];
          square += j == i ? 0 : entry * entry;
        }
        squares[0][r] += static_cast<float>(square);
        total += square;
      });
      weights[k] = sqrtf(static_cast<float>(smaller(total, 1e30)));
      strongest = larger(strongest, weights[k]);
    }
    strongest = team.max(strongest);
    squares.sum_over(team);
    const auto line_bar = static_cast<float>(options.line_threshold) * strongest;
    int leading = 0;
    for (const Offset k : team.share(row)) leading += weights[k] >= line_bar ? 1 : 0;
    const float bar =
        larger(team.sum(leading) <= 2 ? line_bar : 0, static_cast<float>(options.threshold) * strongest);
    for (const Offset k : team.share(row)) {
      const bool is_strong = weights[k] > 0 && weights[k] >= bar;
      strong[k] = is_strong ? A.col[k] : i;
      weights[k] = weights[k] > 0 ? 1 + rintf(strongest_weight * (weights[k] / strongest)) : 0;
    }
    if (!team.leads()) return;
    bool all_fixed = true;
    squares.each([&](int, int r) {
      const bool is_fixed = squares[0][r] <= options.fixed_below * options.fixed_below;
      fixed[Offset{i} * size + r] = is_fixed;
      all_fixed = all_fixed && is_fixed;
    });
    degree[i] = static_cast<std::uint8_t>(all_fixed ? 0 : smaller<Offset>(row.size(), most_strong));
  }
};

}  // namespace

NodeStrength node_strength(const NodeMatrix& A, const NodeStrengthOptions& options) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::strength);
  const Csr& pattern = A.graph.local();
  Buffer<double> scales(exec, A.scalars.columns().size());
  for_each_row(exec, pattern.pass(4, Offset{40} * A.size), UnitScale{A.view(), scales.span()});
  A.scalars.halo().update(scales.span());

  NodeStrength S{{.A = A.graph}, {exec, A.scalars.rows()}};
  Strength& graph = S.graph;
  graph.edges = pattern.entries();
  graph.starts = clone(exec, pattern.ptr);
  graph.degree = {exec, pattern.rows};
  graph.strong = {exec, graph.edges};
  graph.weights = {exec, graph.edges};
  const Work work{pattern.rows, A.scalars.local().val.bytes() + 12 * graph.edges,
                  lanes_for(pattern.rows, A.size * graph.edges)};
  with_size(A.size, [&]<int N>(BlockSize<N> size) {
    for_each_row(exec, work,
                 WeighCouplings<N>{size, A.view(), scales.view(), options, graph.degree.span(),
                                   graph.strong.span(), graph.weights.span(), S.fixed.span()});
  });
  return S;
}

}  // namespace cairn
