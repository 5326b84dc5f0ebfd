// Whole solves of elastic bodies, through the public interface.
#include <gmock/gmock.h>

#include "cairn/cairn.hpp"
#include "tests/aggregation/fixture.hpp"
#include "tests/aggregation/hard_bodies.hpp"

namespace cairn::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// One rank's part of a body.
struct Share {
  Share(const Body& body, const Owners& owners, int rank)
      : size(body.size),
        dimensions(body.dimensions()),
        first(std::lower_bound(owners.begin(), owners.end(), rank) - owners.begin()) {
    const Dense B = size == dimensions ? rigid_modes(body) : Dense(body.A.size());
    for (const Offset i : Range<Offset>{first, first + std::count(owners.begin(), owners.end(), rank)}) {
      for (const auto& [j, value] : body.A[i]) {
        columns.push_back(j);
        values.push_back(value);
      }
      offsets.push_back(std::ssize(columns));
      load.push_back(body.load[i]);
      if (i % size < dimensions) xyz.push_back(body.coordinates[i / size * dimensions + i % size]);
      modes.insert(modes.end(), B[i].begin(), B[i].end());
    }
  }
  Matrix matrix() const { return {std::ssize(load), offsets.data(), columns.data(), values.data()}; }
  DenseMatrix coordinates() const { return {std::ssize(load) / size, dimensions, xyz.data()}; }
  DenseMatrix near_null_space() const { return {std::ssize(load), 3 * size - 3, modes.data()}; }

  int size;
  int dimensions;
  Offset first;
  std::vector<Offset> offsets{0};
  std::vector<Global> columns;
  Vector values, load, xyz, modes;
};

enum class Hint { coordinates, modes, none };

class Elasticity : public OnNodes {
 protected:
  Options options() const {
    const bool host = GetParam() == Backend::host;
    return Options().set("device", host ? "cpu" : (GetParam() == Backend::cuda ? "gpu" : "checking"));
  }
  Options deep() const { return options().set("coarsest-size", "12"); }
  Share share(const Body& body) const { return {body, node_partitions(body).back(), comm.rank()}; }
  // The emulated device is slow.
  std::array<int, 3> cells() const {
    return GetParam() == Backend::checking ? std::array{6, 2, 2} : std::array{12, 4, 4};
  }

  struct Solved {
    int iterations;
    Vector x;
    Statistics statistics;
  };
  // Expects the true residual to meet the tolerance.
  Solved finish(Solver& solver, const Body& body, double tolerance = 1e-8) const {
    const Share mine = share(body);
    Vector x(body.A.size());
    const SolveResult result = solver.solve(mine.load.data(), x.data() + mine.first);
    comm.reduce(std::span(x), MPI_SUM);
    double residual = 0;
    double size = 0;
    for (const std::size_t i : below(x.size())) {
      long double r = body.load[i];
      for (const auto& [j, value] : body.A[i]) r -= static_cast<long double>(value) * x[j];
      residual = std::hypot(residual, static_cast<double>(r));
      size = std::hypot(size, body.load[i]);
    }
    EXPECT_TRUE(result.converged) << result.reason;
    EXPECT_LE(residual, 1.05 * tolerance * size);
    return {result.iterations, x, solver.statistics()};
  }
  Solved solve(const Body& body, Hint hint, const Options& with) const {
    const Share mine = share(body);
    Solver solver(comm.handle(), with);
    if (hint == Hint::coordinates) solver.set_coordinates(mine.coordinates());
    if (hint == Hint::modes) solver.set_near_null_space(mine.near_null_space());
    solver.setup(mine.matrix());
    return finish(solver, body, std::stod(with.values().at("tol")));
  }
};

// On the devices that are fast enough for a few thousand nodes.
class Convergence : public Elasticity {};

TEST_P(Convergence, HardBodiesTakeLittleMoreThanPyamgAndConvergeWithoutCoordinates) {
  for (const HardBody& hard : hard_bodies()) {
    SCOPED_TRACE(hard.name);
    const Body body = hard.make();
    const Options with = options().set("tol", testing::PrintToString(hard.tolerance));
    EXPECT_LE(solve(body, Hint::coordinates, with).iterations, 1.25 * hard.pyamg_iterations);
    EXPECT_THAT(solve(body, Hint::none, with).statistics.notes, Contains(HasSubstr("coordinates would")));
  }
}

TEST_P(Convergence, IterationsHardlyDependOnTheMeshOrTheRanks) {
  const Body body = make_body({{32, 8, 8}});
  const int iterations = solve(body, Hint::coordinates, options()).iterations;
  EXPECT_LE(iterations, solve(make_body({{16, 4, 4}}), Hint::coordinates, options()).iterations + 3);
  EXPECT_LE(iterations, 20);

  const Share all(body, Owners(body.A.size()), 0);
  Solver alone(MPI_COMM_SELF, options());
  alone.set_coordinates(all.coordinates());
  alone.setup(all.matrix());
  EXPECT_NEAR(alone.solve(all.load.data(), Vector(all.load.size()).data()).iterations, iterations, 1);
}

TEST_P(Convergence, MixedPrecisionCostsASlenderBeamNoIterations) {
  const Body body = make_body({{150, 2, 2}, {1, 0.9, 0.7}});
  const Options with = options().set("tol", "1e-5");
  EXPECT_LE(solve(body, Hint::coordinates, with).iterations,
            solve(body, Hint::coordinates, Options(with).set("precision", "double")).iterations + 2);
}

TEST_P(Convergence, CoupledBalancesNeedNoHints) {
  for (const int side : {16, 48})
    EXPECT_LE(solve(make_reservoir(side), Hint::none, options()).iterations, 40);
}

TEST_P(Convergence, FramesTurnTheirAnglesWithTheirNodes) {
  for (const Body& body : {make_frame({24, 4, 4}), make_frame({60, 10, 0})}) {
    const Solved solved = solve(body, Hint::coordinates, options());
    EXPECT_EQ(solved.statistics.levels[0].method, "aggregation");
    EXPECT_LE(solved.iterations, 25);
  }
}

TEST_P(Elasticity, AnySupportIsOrdinary) {
  const int plain = solve(make_body({cells()}), Hint::coordinates, deep()).iterations;
  for (const Support support : {Support::identity, Support::penalty, Support::rollers, Support::none}) {
    SCOPED_TRACE(static_cast<int>(support));
    const Body body = without_zeros(make_body({.cells = cells(), .support = support}));
    EXPECT_LE(solve(body, Hint::coordinates, deep()).iterations, plain * 3 / 2);
  }
}

TEST_P(Elasticity, LooseBodiesAreOrdinary) {
  const Body held = make_body({cells()});
  const Body crumb = make_body({.cells = {1, 1, 1}, .support = Support::none});
  const Body all =
      side_by_side(side_by_side(held, crumb), make_body({.cells = {5, 1, 1}, .support = Support::none}));
  EXPECT_LE(solve(all, Hint::coordinates, deep()).iterations,
            solve(held, Hint::coordinates, deep()).iterations + 5);
}

TEST_P(Elasticity, NearNullVectorsServeLikeCoordinatesAndRunsRepeatExactly) {
  const Body body = make_body({cells()});
  const Solved solved = solve(body, Hint::coordinates, deep());
  EXPECT_EQ(solved.statistics.levels[0].format, "blocks");
  EXPECT_EQ(solve(body, Hint::coordinates, deep()).x, solved.x);
  EXPECT_NEAR(solve(body, Hint::modes, deep()).iterations, solved.iterations, 1);
}

TEST_P(Elasticity, OtherOptionsWorkWithAggregation) {
  const Body body = make_body({{cells()[0], cells()[1], 0}});
  for (const auto& [name, value] :
       std::multimap<std::string, std::string>{{"smoother", "jacobi"},
                                               {"smoother", "l1-jacobi"},
                                               {"smoother", "symmetric-gauss-seidel"},
                                               {"precision", "double"},
                                               {"matrix-format", "csr"},
                                               {"cycle", "w"},
                                               {"krylov", "gmres"},
                                               {"placement", "device,host"},
                                               {"row-ranges", "on"}}) {
    SCOPED_TRACE(value);
    EXPECT_LE(solve(body, Hint::coordinates, deep().set(name, value)).iterations, 60);
  }
}

TEST_P(Elasticity, UpdateKeepsTheProlongatorForNewValuesAndPatterns) {
  const Body before = without_zeros(make_body({cells()}));
  const Body after = make_body({.cells = cells(), .modulus = [](const std::array<int, 3>& cell) {
                                  return 40 + cell[0] + 3 * cell[1];
                                }});
  Solver solver(comm.handle(), deep().set("reusable", "on"));
  solver.set_coordinates(share(before).coordinates());
  solver.setup(share(before).matrix());
  solver.update(share(after).matrix());
  const Solved updated = finish(solver, after);
  EXPECT_TRUE(updated.statistics.reused);
  EXPECT_LE(updated.iterations, solve(after, Hint::coordinates, deep()).iterations + 2);
}

TEST_P(Elasticity, BlockSizeIsFoundInSystemsAndNotInScalarMatrices) {
  const auto notes = [&](const Body& body) {
    Solver solver(comm.handle(), deep().set("max-levels", "2"));
    solver.setup(Share(body, partitions(body.A).back(), comm.rank()).matrix());
    return solver.statistics().notes;
  };
  const Body solid = make_body({{6, 3, 3}});
  for (const Body& body : {solid, without_zeros(solid), make_truss({6, 3, 3})})
    EXPECT_THAT(notes(body), Contains("found 3 unknowns per node"));
  EXPECT_THAT(notes(make_body({{12, 5, 0}})), Contains("found 2 unknowns per node"));

  // A fourth-order stencil is not an M-matrix, and pairs of its rows touch the same pairs.
  Body scalar = solid;
  const int rows = static_cast<int>(scalar.A.size());
  for (const int i : below(rows)) {
    scalar.A[i] = {{i, 30.1},
                   {(i + 1) % rows, -16},
                   {(i + rows - 1) % rows, -16},
                   {(i + 2) % rows, 1},
                   {(i + rows - 2) % rows, 1}};
  }
  EXPECT_THAT(notes(scalar), Not(Contains(HasSubstr("per node"))));
}

TEST_P(Elasticity, AggregationSolvesAScalarProblem) {
  Body body = make_body({cells()});
  body.A = grid_laplacian(3 * cells()[0], cells()[1] + 1, cells()[2] + 1);
  EXPECT_LE(solve(body, Hint::none, deep().set("method", "aggregation")).iterations, 16);
}

TEST_P(Elasticity, CoordinatesInAnotherOrderAreSetAsideWithANote) {
  Body body = make_body({cells()});
  for (std::size_t n = 0; n < body.coordinates.size(); n += 3)
    std::swap(body.coordinates[n], body.coordinates[n + 1]);
  EXPECT_THAT(solve(body, Hint::coordinates, deep()).statistics.notes,
              Contains(HasSubstr("resists the rotations")));
}

TEST_P(Elasticity, BadGeometryIsRefusedOnAllRanks) {
  const Body body = make_body({{4, 2, 2}});
  const Share good(body, node_partitions(body).front(), comm.rank());
  const auto expect_refusal = [&](const std::string& words,
                                  const std::function<void(Solver&, Share&)>& declare) {
    Share bad = good;
    Solver solver(comm.handle(), options());
    declare(solver, bad);
    EXPECT_THAT([&] { solver.setup(good.matrix()); }, testing::ThrowsMessage<Error>(HasSubstr(words)));
  };
  const int here = comm.rank() == comm.size() - 1 ? 1 : 0;
  expect_refusal("does not divide", [&](Solver& solver, Share& bad) {
    solver.set_coordinates({bad.coordinates().rows - here, 3, bad.xyz.data()});
  });
  expect_refusal("2 or 3 columns", [&](Solver& solver, Share& bad) {
    solver.set_coordinates({bad.coordinates().rows, 1, bad.xyz.data()});
  });
  expect_refusal("block-size is 2", [&](Solver& solver, Share& bad) {
    solver.set("block-size", "2");
    solver.set_coordinates(bad.coordinates());
  });
  expect_refusal("coordinates have a value that is not finite", [&](Solver& solver, Share& bad) {
    bad.xyz[4] = here != 0 ? NAN : 0;
    solver.set_coordinates(bad.coordinates());
  });
  expect_refusal("rows where the matrix has", [&](Solver& solver, Share& bad) {
    solver.set_near_null_space({bad.near_null_space().rows - here, 6, bad.modes.data()});
  });
  expect_refusal("vectors have a value that is not finite", [&](Solver& solver, Share& bad) {
    bad.modes[7] = here != 0 ? HUGE_VAL : 0;
    solver.set_near_null_space(bad.near_null_space());
  });
  expect_refusal("combination of the others", [&](Solver& solver, Share& bad) {
    for (std::size_t n = 0; n < bad.modes.size(); n += 6)
      bad.modes[n + 5] = 0.3 * bad.modes[n] - bad.modes[n + 4];
    solver.set_near_null_space(bad.near_null_space());
  });
}

INSTANTIATE_TEST_SUITE_P(Each, Elasticity, all_backends, backend_name);
INSTANTIATE_TEST_SUITE_P(Each, Convergence, testing::Values(Backend::host, Backend::cuda), backend_name);

}  // namespace
}  // namespace cairn::tests
