#include "interp/smoothed.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

// Lists a row's columns in ascending order, its node's own aggregate among them.
struct ChooseColumns {
  GraphView S;
  Span<const Global> of_node;
  ColumnView columns;
  SmoothingOptions options;
  Span<Index> chosen;
  Span<Offset> counts;

  CAIRN_HD void operator()(Index i) const {
    const Span<Index> row = chosen.from(Offset{i} * options.most_blocks);
    Ties ties(S, i, of_node);
    int count = 0;
    for (Global next = of_node[i]; next != no_aggregate && count < options.most_blocks;) {
      const Index column = columns.local(next);
      int place = count++;
      for (; place > 0 && row[place - 1] > column; --place) row[place] = row[place - 1];
      row[place] = column;
      next = ties.take_strongest();
      if (next == of_node[i]) next = ties.take_strongest();
    }
    counts[i] = count;
  }
};

template <int N, int K>
struct SmoothRow {
  enum { most_registers = 128 };
  BlockSize<N> size;
  BlockSize<K> modes;
  BlockView<double> A;
  Span<const double> inverse_diagonal;
  Span<const double> B;
  Span<const double> W;
  Span<const std::uint8_t> rank;
  Span<const Index> column_of_node;
  SmoothingOptions options;
  Span<const Index> chosen;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<float> val;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Offset first = ptr[i];
    const Span<const Index> kept = chosen.from(Offset{i} * options.most_blocks).first(ptr[i + 1] - first);
    // The terms that are dropped go to an aggregate that can represent them: the node's own, unless another
    // has more modes.
    Index heir = column_of_node[i];
    for (const Offset e : below(kept.size)) heir = rank[kept[e]] > rank[heir] ? kept[e] : heir;
    for (const Offset e : team.share(below(kept.size))) {
      col[first + e] = kept[e];
      SmallMatrix sum(size, modes);
      add_terms(i, kept[e], kept[e] == heir ? kept : Span<const Index>(), sum);
      write_block(i, kept[e], sum, val.from((first + e) * size * modes));
    }
  }

  // Takes the nodes of `column`, and those of the aggregates that a `kept` list with entries lacks.
  CAIRN_HD void add_terms(Index i, Index column, Span<const Index> kept, SmallMatrix<N, K>& sum) const {
    const Range<Offset> row = A.row(i);
    Index list[longest_smoothed_row];
    CAIRN_UNROLL
    for (int e = 0; e < longest_smoothed_row; ++e) list[e] = e < kept.size ? kept[e] : -1;
    for (const Offset k : row) {
      const Index j = A.col[k];
      const Index theirs = column_of_node[j];
      bool dropped = !kept.empty() && theirs >= 0;
      CAIRN_UNROLL
      for (const Index each : list) dropped = dropped && each != theirs;
      if (theirs != column && !dropped) continue;
      const auto block = A.block(row, k);
      CAIRN_UNROLL
      for (int m = 0; m < size; ++m) {
        double left[BlockSize<N>::most];
        double right[BlockSize<K>::most];
        CAIRN_UNROLL
        for (int r = 0; r < size; ++r) left[r] = block(r, m);
        load_row(modes, B, Offset{j} * size + m, right);
        sum.add_outer_product(left, right);
      }
    }
  }

  CAIRN_HD void write_block(Index i, Index column, SmallMatrix<N, K>& sum, Span<float> block) const {
    CAIRN_UNROLL
    for (int r = 0; r < size; ++r) {
      const Offset unknown = Offset{i} * size + r;
      SmallMatrix smoothed(BlockSize<1>{}, modes);
      SmallMatrix p(BlockSize<1>{}, modes);
      if (column == column_of_node[i]) load_row(modes, B, unknown, smoothed[0]);
      CAIRN_UNROLL
      for (int m = 0; m < size; ++m) {
        const double factor = -options.omega * inverse_diagonal[unknown * size + m];
        smoothed.add_outer_product(&factor, sum[m]);
      }
      CAIRN_UNROLL
      for (int m = 0; m < modes; ++m) {
        double w[BlockSize<K>::most];
        load_row(modes, W, Offset{column} * modes + m, w);
        p.add_outer_product(&smoothed[0][m], w);
      }
      p.each([&](int, int c) { block[r * modes + c] = static_cast<float>(p[0][c]); });
    }
  }
};

}  // namespace

Rectangular<float> smoothed_prolongator(const NodeMatrix& A, Span<const double> inverse_diagonal,
                                        const Strength& S, const Aggregates& aggregates, const Tentative& T,
                                        const SmoothingOptions& options) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::interpolation);
  const Index nodes = A.graph.rows();
  Csr pattern{nodes, T.columns.size(), {exec, Offset{nodes} + 1}};
  Buffer<Index> chosen(exec, Offset{nodes} * options.most_blocks);
  GraphView couplings = S.view();
  if (options.weak_ties) couplings.strong = A.graph.local().col.view();
  for_each(exec, S.pass(8, 32),
           ChooseColumns{couplings, aggregates.of_node.view(), T.columns.view(), options, chosen.span(),
                         pattern.ptr.span().from(1)});
  pattern.col = {exec, counts_to_offsets(exec, pattern.ptr.span())};

  auto P = with_values<float>(exec, std::move(pattern), A.size, T.modes);
  const Work work{nodes, A.scalars.local().val.bytes() + T.B.bytes() + P.bytes(),
                  power_of_two(options.most_blocks)};
  with_sizes(A.size, T.modes, [&]<int N, int K>(BlockSize<N> size, BlockSize<K> modes) {
    for_each_row(exec, work,
                 SmoothRow<N, K>{size, modes, A.view(), inverse_diagonal, T.B.view(), T.W.view(),
                                 T.rank.view(), T.column_of_node.view(), options, chosen.view(),
                                 P.pattern.ptr.view(), P.pattern.col.span(), P.val.span()});
  });
  return {std::move(P), clone(exec, T.columns)};
}

}  // namespace cairn
