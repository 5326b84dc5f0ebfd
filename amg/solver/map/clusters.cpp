#include "amg/solver/map/clusters.hpp"

#include "amg/solver/map/gather.hpp"
#include "amg/solver/policy/map.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

using Label = std::uint32_t;

// Each run of `stride` nodes has one seed, at a random place so that the seeds of a grid do not line up.
struct PlantSeed {
  Global first_node;
  Global stride;
  int block_size;
  Label none;
  Span<Label> labels;

  CAIRN_HD void operator()(Index i) const {
    const Global node = first_node + i / block_size;
    const Global run = node / stride;
    labels[i] = node - run * stride == scramble(run) % stride && run < none ? static_cast<Label>(run) : none;
  }
};

struct JoinNeighbour {
  using Sum = Totals<Offset, 1>;
  using Streams = void;
  CsrView A;
  int block_size;
  Label none;
  Span<const Label> before;
  Span<Label> after;

  CAIRN_HD void operator()(Index node, Sum& joined) const {
    const Index first = node * block_size;
    Label label = before[first];
    if (label == none) {
      const Range<Offset> row = A.row(first);
      const Offset step = Offset{loads_in_flight} * block_size;
      for (Offset k = row.first; k < row.last && label == none; k += step) {
        CAIRN_UNROLL
        for (int u = 0; u < loads_in_flight; ++u)
          label = smaller(label, before[A.col[smaller<Offset>(k + Offset{u} * block_size, row.last - 1)]]);
      }
      joined[0] += label != none ? 1 : 0;
    }
    for (const int c : below(block_size)) after[first + c] = label;
  }
};

// Each node looks along one of its couplings. Of two neighbours for one slot, the higher stays.
struct NoteNeighbour {
  CsrView A;
  int block_size;
  Label none;
  Span<const Label> labels;
  Span<Index> neighbours;

  CAIRN_HD void note(Label cluster, Label other) const {
    const std::uint32_t slot = scramble(cluster + (Global{other} << 32)) % Clusters::slots;
    atomic_max(neighbours[Offset{cluster} * Clusters::slots + slot], static_cast<Index>(other));
  }

  CAIRN_HD void operator()(Index node) const {
    const Index first = node * block_size;
    const Range<Offset> row = A.row(first);
    const Label mine = labels[first];
    const Label theirs = labels[A.col[row.first + scramble(node) % static_cast<std::uint32_t>(row.size())]];
    if (mine == theirs || mine == none || theirs == none) return;
    note(mine, theirs);
    note(theirs, mine);
  }
};

}  // namespace

Clusters grow_clusters(const DistMatrix& A, int block_size, Global nodes_per_cluster, Reach reach) {
  const Exec& exec = A.exec();
  const bool shared = reach == Reach::all_ranks;
  const Index nodes = A.rows() / block_size;
  const Global all_nodes = shared ? A.partition().total() / block_size : nodes;
  const auto count = static_cast<Index>(all_nodes / nodes_per_cluster);
  const auto none = static_cast<Label>(count);
  Buffer<Label> labels = filled(exec, A.columns().size(), none);
  Buffer<Label> next = clone(exec, labels);
  for_each(exec, {A.rows(), labels.bytes()},
           PlantSeed{shared ? A.partition().first() / block_size : 0, nodes_per_cluster, block_size, none,
                     labels.span()});

  Global left = all_nodes - count;
  for (int round = 0; round < policy::most_cluster_rounds; ++round) {
    if (shared) A.halo().update(labels.span());
    if (left == 0) break;
    const Offset bytes = 2 * labels.bytes() + 4 * A.local().entries() / block_size / all_nodes * left;
    Offset joined =
        for_each(exec, {nodes, bytes},
                 JoinNeighbour{A.local().view(), block_size, none, labels.view(), next.span()})[0];
    if (shared) joined = A.comm().sum(joined);
    if (joined == 0) break;
    left -= joined;
    std::swap(labels, next);
  }
  if (shared) A.halo().update(labels.span());

  Buffer<Index> neighbours = filled<Index>(exec, Offset{count} * Clusters::slots, -1);
  for_each(exec, {nodes, Offset{48} * nodes},
           NoteNeighbour{A.local().view(), block_size, none, labels.view(), neighbours.span()});
  return {count, std::move(labels), std::move(neighbours)};
}

}  // namespace cairn
