#include "linalg/dist/node_matrix.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/sparse/row_builder.hpp"

namespace cairn {
namespace {

// Reads a node's pattern off its first row, and says whether its rows are anything but whole blocks.
template <int N>
struct ReadPattern {
  using Sum = Maximum<int>;
  BlockSize<N> size;
  CsrView A;
  ColumnView columns;
  Span<Offset> ptr;
  Span<Index> col;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index node, Sum& broken) const {
    const Range<Offset> first = A.row(node * size);
    const auto length = static_cast<Index>(first.size());
    bool whole = length % size == 0 && first.first % (size * size) == 0;
    for (int r = 1; r < size; ++r) whole = whole && A.row(node * size + r).size() == length;
    const Offset start = first.first / (size * size);
    const Index blocks = whole ? length / size : 0;
    if (team.leads()) ptr[node + 1] = start + blocks;
    for (const Index e : team.share(below(blocks))) {
      const Span<const Index> block = A.col.from(first.first + Offset{e} * size);
      const Index j = block[0];
      CAIRN_UNROLL
      for (int r = 0; r < size; ++r) {
        CAIRN_UNROLL
        for (int c = 0; c < size; ++c) whole &= block[Offset{r} * length + c] == j + c;
      }
      whole &= j % size == 0;
      if (whole && j >= columns.owned)
        whole = columns.global(j) % size == 0 && columns.global(j + size - 1) == columns.global(j) + size - 1;
      col[start + e] = j / size;
    }
    if (!whole) broken.value = 1;
  }
};

struct NodeOfGhost {
  Span<const Global> ghosts;
  int step;
  int size;
  Span<Global> nodes;

  CAIRN_HD void operator()(Offset n) const { nodes[n] = ghosts[n * step] / size; }
};

// The nodes of every `step`th ghost.
Buffer<Global> nodes_of_ghosts(const DistMatrix& A, int step, int size) {
  Buffer<Global> nodes(A.exec(), A.columns().ghosts.size() / step);
  for_each(A.exec(), {nodes.size(), 2 * nodes.bytes()},
           NodeOfGhost{A.columns().ghosts.view(), step, size, nodes.span()});
  return nodes;
}

struct UnknownOfNode {
  Span<const Global> nodes;
  int size;
  Span<Global> unknowns;

  CAIRN_HD void operator()(Offset n) const { unknowns[n] = nodes[n / size] * size + n % size; }
};

struct ScatteredRows {
  CsrView A;
  ColumnView unknowns;
  ColumnView nodes;
  int size;

  CAIRN_HD Index node_of(Index j) const {
    return j < unknowns.owned ? j / size : nodes.local(unknowns.global(j) / size);
  }
  CAIRN_HD int place_in_node(Index j) const {
    return j < unknowns.owned ? j % size : static_cast<int>(unknowns.global(j) % size);
  }
};

struct TouchedNodes : ScatteredRows {
  static constexpr bool has_values = false;

  template <class Team>
  CAIRN_HD double operator()(const Team& team, Index node, TableOf<Team>& /*inner*/,
                             TableOf<Team>& result) const {
    team.sync();
    for (const Offset k :
         team.share(Range<Offset>{A.row(node * size).first, A.row((node + 1) * size - 1).last}))
      result.add(team, node_of(A.col[k]), 0);
    return 0;
  }
};

struct FillBlocks : ScatteredRows {
  BlockSpan<double> blocks;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Index node = i / size;
    for (const Offset k : team.share(A.row(i))) {
      const Index j = A.col[k];
      blocks.block(blocks.row(node), blocks.find(node, node_of(j)))(i % size, place_in_node(j)) = A.val[k];
    }
  }
};

NodeRows with_zeros_stored(const DistMatrix& A, int size) {
  const Exec& exec = A.exec();
  const Columns nodes = covering(exec, A.partition().scaled(1, size), nodes_of_ghosts(A, 1, size).view());
  const ScatteredRows rows{A.local().view(), A.columns().view(), nodes.view(), size};
  Csr pattern =
      build_rows(exec, TouchedNodes{rows}, nodes.owned(), {1, nodes.size()}, A.local().col.bytes(), 0);
  auto blocks = with_values<double>(exec, clone(exec, pattern), size, size, BlockLayout::as_csr);
  set_zero(exec, blocks.val.span());
  for_each_row(exec, A.local().pass(20, 0), FillBlocks{rows, blocks.span()});
  return {
      {exec, to_scalars(exec, std::move(blocks)), unknowns_of(exec, nodes, size)}, size, std::move(pattern)};
}

}  // namespace

Columns unknowns_of(const Exec& exec, const Columns& nodes, int size) {
  Columns unknowns{nodes.partition.scaled(size), {exec, nodes.ghosts.size() * size}};
  for_each(exec, {unknowns.ghosts.size(), unknowns.ghosts.bytes()},
           UnknownOfNode{nodes.ghosts.view(), size, unknowns.ghosts.span()});
  return unknowns;
}

std::optional<Csr> whole_blocks(const DistMatrix& A, int size) {
  if (A.rows() % size != 0) return std::nullopt;
  const Exec& exec = A.exec();
  const Csr& local = A.local();
  const Index nodes = local.rows / size;
  Csr pattern{nodes, local.columns / size, {exec, Offset{nodes} + 1}, {exec, local.entries() / size / size}};
  set_zero(exec, pattern.ptr.span().first(1));
  const Work work{nodes, local.col.bytes() + pattern.bytes(), lanes_for(nodes, 4 * pattern.entries())};
  const bool broken = with_size(size, [&]<int N>(BlockSize<N> n) {
    const ReadPattern<N> read{n, local.view(), A.columns().view(), pattern.ptr.span(), pattern.col.span()};
    return for_each_row(exec, work, read).value != 0;
  });
  if (broken) return std::nullopt;
  return pattern;
}

NodeRows node_rows(const DistMatrix& A, int size) {
  std::optional<Csr> pattern = whole_blocks(A, size);
  if (!A.comm().any(!pattern) && pattern) return {A, size, std::move(*pattern)};
  pattern.reset();
  return with_zeros_stored(A, size);
}

NodeMatrix with_graph(NodeRows rows) {
  const DistMatrix& A = rows.scalars;
  Columns nodes{A.partition().scaled(1, rows.size), nodes_of_ghosts(A, rows.size, rows.size)};
  return {A, rows.size, {A.exec(), std::move(rows.pattern), std::move(nodes)}};
}

}  // namespace cairn
