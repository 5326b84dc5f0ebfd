// Matrices of nodes on every back end, and their dense copies for naive references.
#pragma once

#include "linalg/dist/node_matrix.hpp"
#include "linalg/dist/rectangular.hpp"
#include "tests/aggregation/bodies.hpp"
#include "tests/solver/dense.hpp"

namespace cairn::tests {

// The rigid-body modes of a body, one row per unknown.
Dense rigid_modes(const Body& body);

class OnNodes : public OnEachBackend {
 protected:
  // The partitions of `partitions`, of whole nodes.
  std::vector<Owners> node_partitions(const Body& body) const;
  NodeMatrix nodes_of(const Body& body, const Owners& owners) const {
    return with_graph(node_rows(distribute(body.A, owners), body.size));
  }
  // This rank's rows, one after another.
  Vector own_rows(const Dense& whole, const Partition& rows) const;
  // Every rank's rows of `width` numbers, on every rank.
  Dense all_rows(const Vector& mine, const Partition& rows, int width) const;
  // `rows` counts blocks.
  template <class T>
  Dense whole(const Rectangular<T>& A, const Partition& rows) const;
};

}  // namespace cairn::tests
