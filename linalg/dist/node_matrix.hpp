// A square matrix seen by nodes: runs of `size` consecutive unknowns, none of which is split between ranks.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/blocks.hpp"

namespace cairn {

// The blocks of a row need not be sorted.
struct NodeRows {
  // Stores every entry of each block. It shares the arrays of the matrix that it was made from, unless
  // that left some zeros out.
  DistMatrix scalars;
  int size;
  Csr pattern;

  BlockView<double> view() const {
    return {pattern.ptr.view(), pattern.col.view(), scalars.local().val.view(), size, size,
            BlockLayout::as_csr};
  }
};

// The same with the numbering and the halo of the nodes.
struct NodeMatrix {
  DistMatrix scalars;
  int size;
  DistMatrix graph;  // Without values.

  const Exec& exec() const { return graph.exec(); }
  BlockView<double> view() const {
    const Csr& pattern = graph.local();
    return {pattern.ptr.view(), pattern.col.view(), scalars.local().val.view(), size, size,
            BlockLayout::as_csr};
  }
};

// The pattern of this rank's blocks. Empty if it splits a node, or leaves out entries of a block.
std::optional<Csr> whole_blocks(const DistMatrix& A, int size);

// Both are collective.
NodeRows node_rows(const DistMatrix& A, int size);
NodeMatrix with_graph(NodeRows rows);

// The numbering of all the unknowns of these nodes.
Columns unknowns_of(const Exec& exec, const Columns& nodes, int size);

}  // namespace cairn
