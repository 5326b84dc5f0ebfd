#include "interp/tentative.hpp"

#include "linalg/dist/records.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/small_dense.hpp"

namespace cairn {
namespace {

struct ClearFixed {
  Span<const std::uint8_t> fixed;
  int modes;
  Span<double> B;

  CAIRN_HD void operator()(Offset i) const {
    for (const int c : below(fixed[i] != 0 ? modes : 0)) B[i * modes + c] = 0;
  }
};

// The key of a node in no aggregate sorts last.
struct FindColumn {
  Span<const Global> of_node;
  ColumnView columns;
  Index column_count;
  Span<Index> column_of_node;
  Span<Index> keys;

  CAIRN_HD void operator()(Index i) const {
    const Index column = of_node[i] == no_aggregate ? -1 : columns.local(of_node[i]);
    column_of_node[i] = column;
    if (i < keys.size) keys[i] = column < 0 ? column_count : column;
  }
};

template <int K>
struct SumGram {
  BlockSize<K> modes;
  int size;
  Span<const Offset> ptr;
  Span<const std::uint32_t> members;
  Span<const double> B;
  Span<double> gram;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset column) const {
    SmallMatrix G(modes, modes);
    for (const Offset n : team.share(Range<Offset>{ptr[column], ptr[column + 1]})) {
      for (const int r : below(size)) {
        double row[BlockSize<K>::most];
        load_row(modes, B, Offset{members[n]} * size + r, row);
        G.add_outer_product(row, row);
      }
    }
    G.sum_over(team);
    if (team.leads()) G.each([&](int r, int c) { gram[(column * modes + r) * modes + c] = G[r][c]; });
  }
};

// Replaces each Gram matrix by W.
template <int K>
struct FactorGram {
  BlockSize<K> modes;
  Span<double> blocks;
  Span<std::uint8_t> rank;
  Span<double> coarse_modes;

  CAIRN_HD void operator()(Offset column) const {
    const Offset start = column * modes * modes;
    SmallMatrix G(modes, modes);
    SmallMatrix R(modes, modes);
    SmallMatrix W(modes, modes);
    G.each([&](int r, int c) { G[r][c] = blocks[start + (r * modes + c)]; });
    rank[column] = static_cast<std::uint8_t>(orthonormalise(G, R, W));
    W.each([&](int r, int c) { blocks[start + (r * modes + c)] = W[r][c]; });
    if (start < coarse_modes.size)
      R.each([&](int r, int c) { coarse_modes[start + (r * modes + c)] = R[r][c]; });
  }
};

Buffer<double> with_ghosts(const NodeMatrix& A, DenseBlock modes, Span<const std::uint8_t> fixed) {
  const Exec& exec = A.exec();
  for_each(exec, {fixed.size, fixed.bytes()}, ClearFixed{fixed, modes.columns, modes.values.span()});
  Buffer<double> B = std::move(modes.values);
  if (A.scalars.columns().size() > A.scalars.rows()) {
    const Buffer<double> own = std::exchange(B, {exec, Offset{A.scalars.columns().size()} * modes.columns});
    copy(exec, own.view(), B.span());
  }
  update_records(A.graph.halo(), A.graph.partition(), B.span(), A.size * modes.columns);
  return B;
}

}  // namespace

Tentative tentative_prolongator(const NodeMatrix& A, const Aggregates& aggregates, const Partition& coarse,
                                DenseBlock modes, Span<const std::uint8_t> fixed) {
  const Exec& exec = A.exec();
  const auto stage = exec.ledger().open(Stage::interpolation);
  const int k = modes.columns;
  Tentative T{k, with_ghosts(A, std::move(modes), fixed), covering(exec, coarse, aggregates.of_node.view())};
  const Index columns = T.columns.size();
  T.halo = std::make_shared<Halo>(exec, T.columns);
  T.column_of_node = {exec, aggregates.of_node.size()};
  Buffer<Index> keys(exec, A.graph.rows());
  for_each(
      exec, {T.column_of_node.size(), 4 * T.column_of_node.bytes()},
      FindColumn{aggregates.of_node.view(), T.columns.view(), columns, T.column_of_node.span(), keys.span()});
  const Transpose members = group_positions(exec, std::move(keys), columns);

  T.W = {exec, Offset{columns} * k * k};
  T.rank = {exec, columns};
  T.coarse_modes = {coarse.count() * k, k, {exec, Offset{coarse.count()} * k * k}};
  with_size(k, [&]<int K>(BlockSize<K> count) {
    for_each_row(exec, {columns, T.B.bytes(), lanes_for(columns, members.entries)},
                 SumGram<K>{count, A.size, members.ptr.view(), members.slot.view(), T.B.view(), T.W.span()});
    sum_records(*T.halo, coarse, T.W.span(), k * k);
    for_each(exec, {columns, 3 * T.W.bytes()},
             FactorGram<K>{count, T.W.span(), T.rank.span(), T.coarse_modes.values.span()});
  });
  return T;
}

}  // namespace cairn
