#include "amg/solver/map/locality.hpp"

#include "amg/solver/map/clusters.hpp"
#include "amg/solver/map/gather.hpp"
#include "amg/solver/policy/map.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"

namespace cairn {
namespace {

constexpr int sample_runs = 32;
constexpr int run_length = 256;      // The rows of a block of threads, which share a cache.
constexpr int longest_sampled = 32;  // Couplings of one node.
constexpr int sector_bits = 3;       // Eight fp32 values are 32 bytes.
constexpr int table_bits = 15;       // So many flags per run that few sectors share one.

// Counts the flags that it is the first to raise, whichever thread that is, and the couplings.
struct FlagSectors {
  using Sum = Totals<Offset, 2>;
  CsrView A;
  Index nodes;
  int block_size;
  Span<Index> flags;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index k, Sum& counts) const {
    const Index run = k / run_length;
    const auto node = static_cast<Index>((Offset{nodes} * run / sample_runs + k % run_length) % nodes);
    const Range<Offset> row = A.row(node * block_size);
    for (const Offset e :
         team.share(below(smaller<Offset>(ceil_div(row.size(), block_size), longest_sampled)))) {
      const Index sector = A.col[row.first + e * block_size] / block_size >> sector_bits;
      const auto flag = static_cast<Index>(spread(sector) >> (32 - table_bits));
      counts[0] += atomic_max(flags[(run << table_bits) + flag], 1) == 0 ? 1 : 0;
      counts[1] += 1;
    }
  }
};

// A cluster's mark is 0 until a search reaches it. It then holds how early that was, above the number of the
// cluster that the search came from, so that the highest mark is the same whichever thread comes first.
constexpr Global last_round = Global{1} << 20;

CAIRN_HD Global mark(Global round, Index source) { return (last_round - round) << 32 | source; }
CAIRN_HD Global round_of(Global mark) { return last_round - (mark >> 32); }

struct Advance {
  Span<const Index> neighbours;
  Index round;
  Span<Global> marks;
  Span<Index> latest;  // The last round that had a front.

  CAIRN_HD void operator()(Index c) const {
    const Global mine = marks[c];
    if (round_of(mine) != round) return;
    Index others[Clusters::slots];
    CAIRN_UNROLL
    for (int slot = 0; slot < Clusters::slots; ++slot)
      others[slot] = neighbours[Offset{c} * Clusters::slots + slot];
    CAIRN_UNROLL
    for (const Index other : others) {
      if (other >= 0) atomic_max(marks[other], mine - (Global{1} << 32));
    }
    atomic_max(latest[0], round);
  }
};

// Searches outwards from the clusters that are marked with this round, and returns the first round with no
// front. A round is too short to be worth a wait, so several are queued at a time.
Index search(const Exec& exec, const Clusters& clusters, Index round, Index rounds_per_wait,
             Buffer<Global>& marks) {
  Buffer<Index> latest = zeros<Index>(exec, 1);
  for (Index reached = round - 1; reached == round - 1 && round < policy::most_layers;) {
    for (const Index end = round + (exec.on_host() ? 1 : rounds_per_wait); round < end; ++round) {
      for_each(exec, {clusters.count, marks.bytes()},
               Advance{clusters.neighbours.view(), round, marks.span(), latest.span()});
    }
    reached = download(latest)[0];
  }
  return round;
}

// The best-connected cluster that has no mark, as its number of neighbours above its own number, and their
// count.
struct FindStart {
  struct Sum {
    Global best = 0;
    Global unmarked = 0;
    CAIRN_HD void merge(const Sum& other) {
      best = larger(best, other.best);
      unmarked += other.unmarked;
    }
  };
  Span<const Index> neighbours;
  Span<const Global> marks;

  CAIRN_HD void operator()(Index c, Sum& found) const {
    if (marks[c] != 0) return;
    Global degree = 0;
    for (const int slot : below(Clusters::slots))
      degree += neighbours[Offset{c} * Clusters::slots + slot] >= 0 ? 1 : 0;
    found.merge({degree << 32 | c, degree > 0 ? 1 : 0});
  }
};

// The largest connected parts follow each other. The clusters of the others stay unmarked, and come last.
Buffer<Global> layers_of(const Exec& exec, const Clusters& clusters) {
  Buffer<Global> marks = zeros<Global>(exec, clusters.count + 1);
  Index round = 0;
  for (int part = 0; part < policy::most_searches; ++part) {
    const FindStart::Sum start =
        for_each(exec, {clusters.count, marks.bytes()}, FindStart{clusters.neighbours.view(), marks.view()});
    if (start.unmarked * policy::most_searches <= clusters.count) break;
    const Global first = mark(round, 0);
    exec.upload(marks.data() + (start.best & INT32_MAX), &first, sizeof(first));
    round = search(exec, clusters, round, 32, marks);
  }
  return marks;
}

struct PlantGroup {
  Span<Global> marks;

  CAIRN_HD void operator()(Index c) const {
    marks[c] = scramble(c) % policy::cluster_size == 0 ? mark(0, c) : 0;
  }
};

struct LayerAndGroup {
  Span<const Global> layers;
  Span<Global> groups;

  CAIRN_HD void operator()(Index c) const {
    groups[c] = round_of(layers[c]) * groups.size + (groups[c] & INT32_MAX);
  }
};

struct InvertOrder {
  Span<const std::uint32_t> origins;
  Span<Index> places;

  CAIRN_HD void operator()(Index k) const { places[origins[k]] = k; }
};

}  // namespace

double scatter_of(const DistMatrix& A, int block_size) {
  if (A.rows() == 0) return 0;
  Buffer<Index> flags = zeros<Index>(A.exec(), sample_runs << table_bits);
  const auto counts =
      for_each_row(A.exec(), {Offset{sample_runs} * run_length, flags.bytes(), 8},
                   FlagSectors{A.local().view(), A.rows() / block_size, block_size, flags.span()});
  return static_cast<double>(counts[0]) / static_cast<double>(counts[1]);
}

Buffer<std::uint32_t> local_order(const DistMatrix& A, int block_size) {
  const Exec& exec = A.exec();
  const Clusters clusters = grow_clusters(A, block_size, policy::cluster_size, Reach::own_rows);
  const Buffer<Global> layers = layers_of(exec, clusters);
  Buffer<Global> groups(exec, layers.size());
  const Work work{groups.size(), 2 * groups.bytes()};
  for_each(exec, work, PlantGroup{groups.span()});
  search(exec, clusters, 0, 8, groups);
  for_each(exec, work, LayerAndGroup{layers.view(), groups.span()});
  Buffer<Index> places(exec, groups.size());
  for_each(exec, work,
           InvertOrder{sort_keys(exec, groups, (last_round + 1) * groups.size()).view(), places.span()});
  Buffer<Index> keys = gathered(exec, places.view(), clusters.labels.view().first(A.rows()));
  return sort_keys(exec, keys, clusters.count);
}

}  // namespace cairn
