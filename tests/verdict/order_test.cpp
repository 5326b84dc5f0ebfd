// The solver's own numbering and partition. The caller must see nothing of them but their gain.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "amg/solver/map/locality.hpp"
#include "amg/solver/map/order.hpp"
#include "tests/verdict/support.hpp"

namespace cairn::tests {
namespace {

// The new number of each row. Runs of `block` rows stay together.
std::vector<int> random_places(std::size_t rows, int block = 1) {
  std::vector<int> nodes(rows / block);
  std::iota(nodes.begin(), nodes.end(), 0);
  std::shuffle(nodes.begin(), nodes.end(), std::mt19937(3));
  std::vector<int> places(rows);
  for (const int i : below(static_cast<int>(rows))) places[i] = nodes[i / block] * block + i % block;
  return places;
}

Rows shuffled(const Rows& A, const std::vector<int>& places) {
  Rows result(A.size());
  for (const std::size_t i : below(A.size())) {
    for (const auto& [j, value] : A[i]) result[places[i]][places[j]] = value;
  }
  return result;
}

Rows shuffled(const Rows& A) { return shuffled(A, random_places(A.size())); }

Offset solve_bytes(const Comm& comm, const Solver& solver) {
  Offset bytes = 0;
  for (const LedgerRow& row : solver.statistics().ledger)
    bytes += row.phase == "solve" ? row.message_bytes : 0;
  return comm.sum(bytes);
}

TEST_P(Verdicts, AnOrderIsAPermutationOfTheMatrixAndOfItsVectorsAlike) {
  // With a pattern that is not symmetric, rows without couplings, and a second part.
  const Rows whole = shuffled(beside(random_matrix(100, 1), plane_laplacian(size(40, 20))));
  const Vector x = random_values(whole.size(), 2);
  for (const Owners& owners : partitions(whole)) {
    const DistMatrix given = distribute(whole, owners);
    DistMatrix A = given;
    const Order order = Order::choose(A, {.reorder = Choice::on}, {.rows = std::ssize(whole)});
    ASSERT_TRUE(order.changes());
    const auto mine = [&](const Vector& all) {
      return Vector(all.data() + given.partition().first(),
                    all.data() + given.partition().first() + given.rows());
    };
    Buffer<double> moved(*exec, A.columns().size());
    order.forward(upload(*exec, mine(x)).view(), moved.span());
    A.halo().update(moved.span());

    const std::vector<Offset> ptr = download(A.local().ptr);
    const std::vector<Index> col = download(A.local().col);
    const Vector val = download(A.local().val);
    const Vector values = download(moved);
    Vector product(A.rows());
    for (const Index i : below(A.rows())) {
      for (const Offset k : Range<Offset>{ptr[i], ptr[i + 1]}) product[i] += val[k] * values[col[k]];
    }
    Buffer<double> back(*exec, given.rows());
    order.backward(upload(*exec, product).view(), back.span());
    EXPECT_THAT(download(back), testing::Pointwise(testing::DoubleNear(1e-10), mine(times(whole, x))));
  }
}

TEST_P(Verdicts, AShuffledGridIsFoundToBeScatteredAndIsNotAfterwards) {
  const Rows grid = grid_laplacian(size(30, 20), size(30, 20), size(30, 20));
  const Owners owners = partitions(grid)[0];
  EXPECT_LT(scatter_of(distribute(grid, owners), 1), 0.11);
  DistMatrix A = distribute(shuffled(grid), owners);
  EXPECT_GT(scatter_of(A, 1), 0.35);
  Order::choose(A, {.reorder = Choice::on}, {.rows = std::ssize(grid)});
  EXPECT_LT(scatter_of(A, 1), 0.16);
  EXPECT_NEAR(A.rows(), static_cast<double>(grid.size()) / comm.size(), 0.02 * A.rows());
}

TEST_P(Verdicts, ARenumberedSolverTakesGuessesUpdatesAndNullVectorsInTheCallersOrder) {
  const Rows plain = shuffled(insulated_cube(size(14, 6)));
  const Vector D = random_scales(plain.size(), 1, 0.01);
  Vector null_vector = D;
  for (double& value : null_vector) value = 1 / value;
  const Rows A = scaled(plain, D, D);
  const Vector b = times(A, random_values(A.size(), 2));
  const auto make = [&](const std::string& reorder) {
    WholeSolver whole = solver("reusable=on reorder=" + reorder);
    whole.declare(&Solver::set_null_space, {null_vector});
    whole.setup(A);
    return whole;
  };
  WholeSolver whole = make("on");
  const Outcome expected = make("off").solve(b);
  const Outcome outcome = whole.solve(b);
  EXPECT_THAT(whole.solver.statistics().notes, Contains(HasSubstr("renumbered")));
  EXPECT_LE(outcome.exact, 1e-8);
  EXPECT_THAT(outcome.x, testing::Pointwise(testing::DoubleNear(1e-5), expected.x));
  EXPECT_NEAR(outcome.iterations, expected.iterations, 3);
  EXPECT_EQ(whole.solve(b, outcome.x).iterations, 0);
  EXPECT_LT(exact_residual(A, b, whole.apply(b)), 0.5);
  EXPECT_EQ(make("on").solve(b).x, outcome.x);

  EXPECT_LE(whole.update(scaled(A, Vector(A.size(), 3))).solve(b).iterations, outcome.iterations + 1);
  EXPECT_TRUE(whole.solver.statistics().reused);
  whole.solver.set_null_space({});
  EXPECT_LE(whole.update(plane_laplacian(9)).solve(Vector(81, 1)).exact, 1e-8);
}

TEST_P(Verdicts, RenumberingKeepsNodesWholeAndCarriesTheirCoordinates) {
  constexpr int ny = 5;
  // The nodes are a multiple of every rank's share.
  const Rows strip = without_first(plane_strain(size(40, 10), ny, 1), 2 * (ny + 1));
  if (60 % (comm.size() * (comm.size() + 1) / 2) != 0) GTEST_SKIP() << "the ranks' shares would split nodes";
  const std::vector<int> places = random_places(strip.size(), 2);
  std::vector<Vector> coordinates(2, Vector(strip.size() / 2));
  for (const std::size_t node : below(strip.size() / 2)) {
    const std::size_t along = node / (ny + 1);
    coordinates[0][places[2 * node] / 2] = static_cast<double>(along);
    coordinates[1][places[2 * node] / 2] = static_cast<double>(node % (ny + 1));
  }
  const auto iterations = [&](const std::string& reorder) {
    WholeSolver whole = solver("tol=1e-6 reorder=" + reorder);
    whole.declare(&Solver::set_coordinates, coordinates);
    const Outcome outcome = whole.setup(shuffled(strip, places)).solve(Vector(strip.size(), 1));
    EXPECT_LE(outcome.exact, 1e-6);
    return outcome.iterations;
  };
  EXPECT_LE(iterations("on"), iterations("off") + 4);
}

TEST_P(Verdicts, AShuffledGridSendsAtMostTwiceTheBytesOfAnOrderedOne) {
  if (comm.size() == 1 || emulated()) GTEST_SKIP() << "it takes several ranks and a large grid";
  const Rows grid = grid_laplacian(28, 28, 28);
  const Vector b = random_values(grid.size(), 1);
  const auto bytes_per_cycle = [&](const Rows& A, bool moves) {
    std::vector<Offset> bytes;
    for (const std::string limit : {"1", "5"}) {
      WholeSolver whole = solver("max-iterations=" + limit);
      whole.setup(A).solve(b);
      EXPECT_EQ(testing::Value(whole.solver.statistics().notes, Contains(HasSubstr("shared anew"))), moves);
      bytes.push_back(solve_bytes(comm, whole.solver));
    }
    return (bytes[1] - bytes[0]) / 4;
  };
  EXPECT_LE(bytes_per_cycle(shuffled(grid), true), 2 * bytes_per_cycle(grid, false));
}

}  // namespace
}  // namespace cairn::tests
