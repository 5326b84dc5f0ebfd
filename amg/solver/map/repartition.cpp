#include "amg/solver/map/repartition.hpp"

#include <algorithm>

#include "amg/solver/map/bisection.hpp"
#include "amg/solver/map/clusters.hpp"
#include "amg/solver/map/gather.hpp"
#include "amg/solver/policy/map.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct CountMember {
  Span<const std::uint32_t> labels;
  Span<Offset> sizes;

  CAIRN_HD void operator()(Index i) const { atomic_add(sizes[labels[i]], 1); }
};

// The couplings that cross between ranks now, and those that would.
struct CountCuts {
  using Sum = Totals<Offset, 2>;
  CsrView A;
  Index rows;
  Span<const Index> ranks;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i, Sum& cuts) const {
    for (const Offset k : team.share(A.row(i)))
      cuts.merge({{A.col[k] >= rows ? 1 : 0, ranks[A.col[k]] != ranks[i] ? 1 : 0}});
  }
};

// The same on every rank.
SmallGraph graph_of(const DistMatrix& A, const Clusters& clusters) {
  Buffer<Offset> sizes = zeros<Offset>(A.exec(), clusters.count + 1);
  for_each(A.exec(), {A.rows(), clusters.labels.bytes()}, CountMember{clusters.labels.view(), sizes.span()});
  SmallGraph graph{std::vector<std::vector<Index>>(clusters.count), download(sizes)};
  graph.weights.pop_back();
  A.comm().reduce(std::span(graph.weights), MPI_SUM);

  const std::vector<Index> seen = download(clusters.neighbours);
  std::vector<Offset> slots(seen.begin(), seen.end());
  A.comm().reduce(std::span(slots), MPI_MAX);
  for (const Offset k : below(std::ssize(slots))) {
    if (slots[k] < 0) continue;
    graph.neighbours[k / Clusters::slots].push_back(static_cast<Index>(slots[k]));
    graph.neighbours[slots[k]].push_back(static_cast<Index>(k / Clusters::slots));
  }
  return graph;
}

}  // namespace

std::optional<Buffer<Index>> better_ranks(const DistMatrix& A, int block_size) {
  const Exec& exec = A.exec();
  const Comm& comm = A.comm();
  const Global nodes = A.partition().total() / block_size;
  const Global wanted = larger(policy::fewest_clusters, policy::clusters_per_rank * comm.size());
  const Clusters clusters = grow_clusters(
      A, block_size, larger<Global>(nodes / wanted, policy::smallest_cluster), Reach::all_ranks);
  std::vector<Index> parts = bisect_recursively(graph_of(A, clusters), comm.size());
  parts.push_back(comm.rank());  // Rows outside every cluster stay where they are.
  const Buffer<Index> ranks_of_clusters = upload(exec, parts);

  const Buffer<Index> ranks = gathered(exec, ranks_of_clusters.view(), clusters.labels.view());
  auto cuts = for_each_row(exec, A.local().pass(4, 4), CountCuts{A.local().view(), A.rows(), ranks.view()});
  comm.reduce(std::span<Offset>(cuts.value), MPI_SUM);
  if (static_cast<double>(cuts[1]) >= policy::cuts_left * static_cast<double>(cuts[0])) return std::nullopt;
  return gathered(exec, ranks_of_clusters.view(), clusters.labels.view().first(A.rows()));
}

}  // namespace cairn
