// Compact clusters of a matrix's nodes, and the graph that they form. They stand for the geometry that the
// matrix does not give.
#pragma once

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// Clusters stay within a rank and are numbered by it, or span ranks and are numbered by all.
enum class Reach { own_rows, all_ranks };

struct Clusters {
  // A cluster has about fourteen neighbours in three dimensions. A few more slots keep most of them.
  static constexpr int slots = 16;

  Index count = 0;
  Buffer<std::uint32_t> labels;  // Of each column. Those that no cluster has reached have `count`.
  // For each cluster, a hash table of some of its neighbours that this rank has seen, with -1 for an empty
  // slot.
  Buffer<Index> neighbours;
};

// One node in `nodes_per_cluster` is a seed, and the others join the nearest, by breadth-first search from
// all seeds at once. Collective if it reaches all ranks. No node may be split between ranks.
Clusters grow_clusters(const DistMatrix& A, int block_size, Global nodes_per_cluster, Reach reach);

}  // namespace cairn
