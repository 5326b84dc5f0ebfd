// Matrices of dense blocks against dense products.
#include <random>
#include <set>

#include "amg/solver/block_scaling.hpp"
#include "linalg/dist/block_galerkin.hpp"
#include "linalg/sparse/block_operator.hpp"
#include "relax/block_jacobi.hpp"
#include "relax/block_smoother.hpp"
#include "relax/level_operator.hpp"
#include "tests/aggregation/fixture.hpp"

namespace cairn::tests {
namespace {

// Dominant and not symmetric. It leaves out a third of each block's entries.
Body random_blocks(int nodes, int size) {
  std::mt19937 random(size);
  Body body{size, Rows(Offset{nodes} * size)};
  for (const int node : below(nodes)) {
    for (const int other : {node, (node + 1) % nodes, static_cast<int>(random() % nodes)}) {
      for (const int e : below(size * size)) {
        if (random() % 3 != 0)
          body.A[node * size + e / size][other * size + e % size] = random() * 0x1p-32 - 0.3;
      }
    }
    for (const int i : Range<int>{node * size, (node + 1) * size}) body.A[i][i] = 2 * size + i % 3;
  }
  return body;
}

// The inverse of the block diagonal of a dominant or definite matrix, by Newton's iteration.
Dense naive_inverse_diagonal(const Dense& A, int size) {
  Dense inverse(A.size(), Vector(A.size()));
  for (std::size_t first = 0; first < A.size(); first += size) {
    Dense D(size, Vector(size));
    Dense X = D;
    for (const int e : below(size * size)) D[e / size][e % size] = A[first + e / size][first + e % size];
    for (const int r : below(size)) X[r][r] = 0.5 / D[r][r];
    for (int step = 0; step < 12; ++step) {
      const Dense XDX = product(X, product(D, X));
      for (const int e : below(size * size))
        X[e / size][e % size] += X[e / size][e % size] - XDX[e / size][e % size];
    }
    for (const int e : below(size * size))
      inverse[first + e / size][first + e % size] = X[e / size][e % size];
  }
  return inverse;
}

class Blocks : public OnNodes {
 protected:
  Partition skewed(int count) const {
    const Owners owners = partitions(Rows(count)).back();
    return {comm, std::count(owners.begin(), owners.end(), comm.rank())};
  }

  // Up to three blocks in a row, and none in some.
  template <class T>
  Rectangular<T> random_rectangular(const Partition& rows, const Partition& columns, int height,
                                    int width) const {
    std::vector<std::set<Global>> pattern;
    std::vector<Global> used;
    for (const Global i : Range<Global>{rows.first(), rows.first() + rows.count()}) {
      pattern.emplace_back();
      for (const Global n : below<Global>(i % 7 == 6 ? 0 : 3))
        pattern.back().insert(n == 0 ? i % columns.total() : scramble(3 * i + n) % columns.total());
      used.insert(used.end(), pattern.back().begin(), pattern.back().end());
    }
    const Buffer<Global> global = upload(*exec, used);
    Columns numbering = covering(*exec, columns, global.view());
    std::vector<Index> col = download(to_local(*exec, numbering, global.view()));
    std::vector<Offset> ptr{0};
    for (const auto& row : pattern) {
      ptr.push_back(ptr.back() + std::ssize(row));
      std::sort(col.begin() + ptr.back() - std::ssize(row), col.begin() + ptr.back());
    }
    const Vector values = random_vector(col.size() * height * width, comm.rank());
    return {{{rows.count(), numbering.size(), upload(*exec, ptr), upload(*exec, col)},
             height,
             width,
             BlockLayout::by_blocks,
             upload(*exec, std::vector<T>(values.begin(), values.end()))},
            std::move(numbering)};
  }

  // This rank's values of x, and those of its ghosts.
  template <class T>
  Buffer<T> spread(const Vector& x, const Columns& columns) const {
    std::vector<T> local(x.begin() + columns.partition.first(),
                         x.begin() + columns.partition.first() + columns.owned());
    for (const Global ghost : download(columns.ghosts)) local.push_back(static_cast<T>(x[ghost]));
    return upload(*exec, local);
  }

  template <class T>
  Vector collect(const Buffer<T>& values, const Partition& rows) const {
    const std::vector<T> mine = download(values);
    return transposed(all_rows({mine.begin(), mine.end()}, rows, 1))[0];
  }

  template <class T>
  Vector packed_product(const NodeMatrix& A, BlockValues values, const Vector& x) const {
    const Operator packed = pack_blocks(*exec, A.view(), A.graph.columns().size(), 0.25, values);
    Buffer<T> y(*exec, A.scalars.rows());
    packed.blocks->multiply(spread<T>(x, A.scalars.columns()).view(), Span<const T>(), T{4}, y.span());
    return collect(y, A.scalars.partition());
  }
};

TEST_P(Blocks, NodesHoldTheSameMatrixWhicheverZerosAreStored) {
  const Body full = make_body({{3, 2, 2}});
  for (const Owners& owners : node_partitions(full)) {
    const DistMatrix A = distribute(full.A, owners);
    EXPECT_EQ(node_rows(A, 3).scalars.share_local(), A.share_local());
    const Body sparse = without_zeros(full);
    const NodeMatrix filled = nodes_of(sparse, owners);
    EXPECT_EQ(dense(filled.scalars), dense(sparse.A));
    EXPECT_LT(distribute(sparse.A, owners).total_entries(), A.total_entries());
    EXPECT_EQ(filled.scalars.total_entries(), A.total_entries());
    EXPECT_EQ(9 * filled.graph.total_entries(), A.total_entries());
  }
}

TEST_P(Blocks, RectangularProductAndTransposeMatchDenseOnes) {
  const Partition rows(comm, 5 + comm.rank());
  const Partition middle = skewed(17);
  const Partition columns = skewed(9);
  for (const auto [height, inner, width] : {std::array{1, 1, 1}, std::array{2, 5, 3}}) {
    const auto A = random_rectangular<double>(rows, middle, height, inner);
    const auto B = random_rectangular<double>(middle, columns, inner, width);
    EXPECT_LT(distance(whole(product(*exec, A, B), rows), product(whole(A, rows), whole(B, middle))), 1e-14);
    EXPECT_EQ(whole(transpose(*exec, A, rows), middle), transposed(whole(A, rows)));
  }
}

TEST_P(Blocks, GalerkinProductAndTransfersMatchDenseOnes) {
  for (const auto [size, modes] : {std::array{1, 1}, {2, 3}, {3, 6}, {6, 6}, {4, 7}}) {
    SCOPED_TRACE(modes);
    const Body body = random_blocks(14, size);
    const NodeMatrix A = nodes_of(body, node_partitions(body).front());
    auto P = random_rectangular<float>(A.graph.partition(), skewed(5), size, modes);
    const Dense whole_P = whole(P, A.graph.partition());
    const auto halo = std::make_shared<Halo>(*exec, P.columns);
    auto Q = random_rectangular<float>(A.graph.partition(), skewed(5), size, modes);
    std::vector<float> others = download(Q.local.val);
    if (modes == 3) std::reverse(others.begin(), others.end());
    Q.local.val = upload(*exec, others);
    const Dense R = transposed(whole(Q, A.graph.partition()));
    const auto transfer = std::make_shared<BlockTransfer>(
        std::move(P), modes == 3 ? std::optional(std::move(Q.local)) : std::nullopt, halo);
    const Dense expected = product(R, product(dense(body.A), whole_P));
    for (const Offset room : {1 << 20, 100 * size * modes}) {
      const DistMatrix coarse =
          block_galerkin(A, row_norms(*exec, A.scalars.local()).view(), *transfer, 1, room);
      EXPECT_LT(distance(dense(coarse), expected), 1e-14);
    }

    const PackedTransfer packed = pack_transfer(transfer);
    const Columns coarse = unknowns_of(*exec, transfer->P.columns, modes);
    const Vector x = random_vector(expected.size(), 1);
    Buffer<double> y(*exec, A.scalars.rows());
    Buffer<double> z(*exec, coarse.size());
    packed.P.local.blocks->multiply(spread<double>(x, coarse).view(), {}, 1.0, y.span());
    packed.R.blocks->multiply(y.view(), {}, 1.0, z.span());
    packed.P.halo->accumulate(z.span());
    EXPECT_LT(distance({collect(y, A.scalars.partition())}, {product(whole_P, x)}), 1e-14);
    EXPECT_LT(distance({collect(z, coarse.partition)}, {product(R, product(whole_P, x))}), 1e-14);
  }
}

TEST_P(Blocks, PackedProductsMatchDenseOnes) {
  for (const int size : {2, 3, 6}) {
    const Body body = random_blocks(40, size);
    const NodeMatrix A = nodes_of(body, node_partitions(body).back());
    const Vector x = random_vector(body.A.size(), 2);
    const Vector expected = product(dense(body.A), x);
    EXPECT_LT(distance({packed_product<float>(A, BlockValues::fp32, x)}, {expected}), 1e-6);
    EXPECT_LT(distance({packed_product<double>(A, BlockValues::fp32, x)}, {expected}), 1e-6);
    EXPECT_LT(distance({packed_product<float>(A, BlockValues::fixed16, x)}, {expected}), 2e-5);
    EXPECT_LT(distance({packed_product<double>(A, BlockValues::fixed16, x)}, {expected}), 2e-5);
  }
}

TEST_P(Blocks, ExactProductUsesWholeBlocksWhereTheyAreStored) {
  for (const int size : {2, 3, 5}) {
    const Body body = random_blocks(20, size);
    const DistMatrix sparse = distribute(body.A, node_partitions(body).front());
    EXPECT_EQ(exact_operator(sparse, 1, size).local.blocks, nullptr);
    const DistMatrix A = node_rows(sparse, size).scalars;
    const DistOperator exact = exact_operator(A, 0.5, size);
    ASSERT_NE(exact.local.blocks, nullptr);
    const Vector x = random_vector(body.A.size(), 2);
    Buffer<double> y(*exec, A.rows());
    exact.local.blocks->multiply(spread<double>(x, A.columns()).view(), {}, 2.0, y.span());
    EXPECT_LT(distance({collect(y, A.partition())}, {product(dense(body.A), x)}), 1e-15);
  }
}

TEST_P(Blocks, RoundingErrorOnARigidMotionDoesNotGrowWithItsSize) {
  Body body = make_body({.cells = {3, 2, 2}, .cell_size = {1, 0.9, 0.7}, .support = Support::none});
  for (double& x : body.coordinates) x += 1e4;
  const NodeMatrix A = nodes_of(body, node_partitions(body).back());
  const Dense modes = transposed(rigid_modes(body));
  for (const int mode : below(6)) {
    for (const double force : packed_product<double>(A, BlockValues::fixed16, modes[mode]))
      EXPECT_LT(std::abs(force), mode < 3 ? 1e-14 : 5e-5);
  }
}

TEST_P(Blocks, ScalingMultipliesByTheInverseDiagonalBlocks) {
  for (const int size : {2, 5}) {
    const Body body = random_blocks(12, size);
    const Dense A = dense(body.A);
    const BlockScaled scaled = scale_by_blocks(distribute(body.A, node_partitions(body).back()), size);
    EXPECT_LT(distance(dense(scaled.A), product(naive_inverse_diagonal(A, size), A)), 1e-14);
  }
}

TEST_P(Blocks, SmootherTakesChebyshevStepsUpToTheLargestEigenvalue) {
  const Body body = make_body({{3, 2, 2}});
  const Dense A = dense(body.A);
  const Dense inverse = naive_inverse_diagonal(A, 3);
  const Dense scaled = product(inverse, A);
  Vector v = body.load;
  double eigenvalue = 0;
  for (int step = 0; step < 300; ++step) {
    v = product(scaled, v);
    eigenvalue = *std::max_element(v.begin(), v.end());
    for (double& value : v) value /= eigenvalue;
  }

  const NodeRows rows = node_rows(distribute(body.A, node_partitions(body).back()), 3);
  NodeHints hints{3};
  measure_nodes(rows, {.scale = 0.5}, hints);
  EXPECT_LT(hints.largest_eigenvalue, 1.001 * eigenvalue);
  EXPECT_GT(hints.largest_eigenvalue, 0.97 * eigenvalue);

  // Two steps give the residual polynomial T_2 over [lowest, highest], scaled to 1 at zero.
  const double highest = 1.05 * hints.largest_eigenvalue;
  const double centre = (highest + highest / 12) / 2;
  const double radius = highest - centre;
  const Vector z = product(inverse, body.load);
  Vector expected = product(scaled, z);
  for (const std::size_t i : below(z.size()))
    expected[i] = (4 * centre * z[i] - 2 * expected[i]) / (2 * centre * centre - radius * radius);

  const DistOperator packed = pack_nodes(rows.scalars, hints, {});
  const auto smoother = make_block_smoother<float>(rows.scalars, packed, {Smoothing::chebyshev}, hints);
  const auto expect_steps = [&]<class T>(const Smoother<T>& steps) {
    Buffer<T> x(*exec, packed.columns());
    Buffer<T> spare(*exec, packed.columns());
    Iterate<T> iterate{x.span(), spare.span()};
    steps.smooth(packed, spread<T>(body.load, rows.scalars.columns()).view(), iterate, Sweep::first);
    EXPECT_LT(distance({gather(rows.scalars, iterate.x)}, {expected}), 1e-5);
  };
  expect_steps(*smoother);
  expect_steps(*smoother->widened());
}

INSTANTIATE_TEST_SUITE_P(Each, Blocks, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
