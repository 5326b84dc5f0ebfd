#include "amg/solver/nodes.hpp"

#include <fmt/format.h>

#include "amg/solver/node_samples.hpp"
#include "linalg/exec/require.hpp"
#include "linalg/sparse/small_dense.hpp"

namespace cairn {
namespace {

std::vector<double> finite_gram(const Comm& comm, const DenseBlock& block, const std::string& name) {
  std::vector<double> gram = gram_matrix(block);
  comm.reduce(std::span(gram), MPI_SUM);
  for (const double entry : gram) require(std::isfinite(entry), name + " have a value that is not finite");
  return gram;
}

void check_near_null_space(const DistMatrix& A, const DenseBlock& vectors) {
  const int count = vectors.columns;
  require(count <= largest_block,
          fmt::format("there are {} near-null vectors, and at most {} can be used", count, largest_block));
  require(vectors.rows == A.rows(),
          fmt::format("the near-null vectors have {} rows where the matrix has {}", vectors.rows, A.rows()));
  const std::vector<double> gram = finite_gram(A.comm(), vectors, "the near-null vectors");
  const BlockSize<any_size> size{count};
  SmallMatrix G(size, size);
  SmallMatrix R(size, size);
  SmallMatrix W(size, size);
  G.each([&](int r, int c) { G[r][c] = gram[r * count + c]; });
  orthonormalise(G, R, W);
  for (const int c : below(count)) {
    require(R[c][c] != 0, fmt::format("near-null vector {} is zero, or a combination of the others", c + 1));
  }
}

int size_from_coordinates(const DistMatrix& A, const Config& config, const DenseBlock& coordinates) {
  require(coordinates.columns == 2 || coordinates.columns == 3,
          fmt::format("the coordinates must have 2 or 3 columns, not {}", coordinates.columns));
  const Global rows = A.partition().total();
  const Global nodes = A.comm().sum(Global{coordinates.rows});
  require(
      nodes > 0 && rows % nodes == 0,
      fmt::format("the coordinates have {} rows, one per node, which does not divide the matrix's {} rows",
                  nodes, rows));
  const Global size = rows / nodes;
  require(config.block_size == automatic || config.block_size == size,
          fmt::format("the coordinates of {} nodes mean {} unknowns per node, but block-size is {}", nodes,
                      size, config.block_size));
  require(size <= largest_block - 3,
          fmt::format("the coordinates of {} nodes mean {} unknowns per node, and at most {} can be used",
                      nodes, size, largest_block - 3));
  require(coordinates.rows * size == A.rows(),
          fmt::format(
              "rank {} has {} rows but the coordinates of {} nodes; each rank needs all {} rows of each of "
              "its nodes",
              A.comm().rank(), A.rows(), coordinates.rows, size));
  finite_gram(A.comm(), coordinates, "the coordinates");
  return static_cast<int>(size);
}

}  // namespace

void survey_nodes(const DistMatrix& A, const Config& config, const Geometry& geometry,
                  Properties& properties) {
  const auto stage = A.exec().ledger().open(Stage::input);
  properties.dimensions = geometry.coordinates.columns;
  properties.near_null_vectors = geometry.near_null_space.columns;
  if (properties.near_null_vectors > 0) check_near_null_space(A, geometry.near_null_space);
  int& size = properties.block_size;
  if (properties.dimensions > 0) {
    size = size_from_coordinates(A, config, geometry.coordinates);
    properties.rotations_fit = size > 1 && annihilates_rotations(A, geometry.coordinates, size);
    return;
  }
  const bool scalar = properties.near_m_matrix || properties.rows <= config.coarsest_size ||
                      config.preconditioner != Preconditioning::amg;
  size = config.block_size != automatic ? config.block_size : (scalar ? 1 : find_block_size(A));
  properties.whole_nodes = A.partition().scaled(1, size).scaled(size) == A.partition();
}

}  // namespace cairn
