// The C++ interface: what it takes, how it shares a program, and how it fails.
#include <malloc.h>

#include <cmath>
#include <numeric>

#include "tests/api/support.hpp"

#if CAIRN_CUDA
#include <cuda_runtime_api.h>
#endif
#ifdef __SANITIZE_ADDRESS__
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace cairn::test {
namespace {

class Input : public OnDevice {};
CAIRN_TEST_ON_DEVICES(Input);

TEST_P(Input, EveryIndexWidthGivesTheSameBits) {
  const KnownSystem system(MPI_COMM_WORLD);
  const std::vector<std::int32_t> offsets(system.A.offsets.begin(), system.A.offsets.end());
  const std::vector<std::int32_t> columns(system.A.columns.begin(), system.A.columns.end());
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(system.A.matrix());
  const std::vector<double> expected = solution(solver, system);
  EXPECT_THAT(expected, is_close_to(system.answer));
  EXPECT_GT(solver.statistics().levels.size(), 1);

  for (const Integers& each_offsets : {Integers(offsets.data()), system.A.matrix().offsets}) {
    for (const Integers& each_columns : {Integers(columns.data()), system.A.matrix().columns}) {
      solver.setup({system.A.rows(), each_offsets, each_columns, system.A.values.data()});
      EXPECT_EQ(solution(solver, system), expected) << each_offsets.bits << " and " << each_columns.bits;
    }
  }
}

TEST_P(Input, UnsortedAndRepeatedEntriesAreSummed) {
  const KnownSystem system(MPI_COMM_WORLD);
  for (const bool borrow : {false, true}) {
    const LocalRows untidy = scrambled(system.A);
    Solver solver(MPI_COMM_WORLD, options());
    solver.setup(untidy.matrix(borrow));
    expect_solves(solver, system);
    EXPECT_EQ(solver.statistics().levels.at(0).nonzeros, world.sum(system.A.entries()));
    EXPECT_EQ(untidy.values, scrambled(system.A).values);
    EXPECT_EQ(untidy.columns, scrambled(system.A).columns);
  }
}

TEST_P(Input, ArraysThatAreNotLentMayBeOverwrittenAfterSetup) {
  KnownSystem system(MPI_COMM_WORLD);
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(system.A.matrix());
  std::ranges::fill(system.A.offsets, -1);
  std::ranges::fill(system.A.columns, -1);
  std::ranges::fill(system.A.values, NAN);
  expect_solves(solver, system);
}

TEST_P(Input, ARankMayOwnNothing) {
  const KnownSystem system(MPI_COMM_WORLD, {.first_rank_empty = true});
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(system.A.matrix());
  expect_solves(solver, system);
}

TEST_P(Input, DataInTheSolversMemoryIsNotCopiedAcross) {
  const KnownSystem system(MPI_COMM_WORLD);
  ResidentSystem resident(*testbed, system);
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(resident.matrix());
  EXPECT_TRUE(solver.solve(resident.b(), resident.x().data, testbed->memory()).converged);
  EXPECT_THAT(download(testbed->exec(), resident.x()), is_close_to(system.answer));
  for (const LedgerRow& row : solver.statistics().ledger) {
    if (row.phase != "transfer") continue;
    EXPECT_LT(row.bytes_to_device + row.bytes_to_host, 100) << row.stage;
  }
}

TEST_P(Input, OneSetupServesAnyToleranceAndGuess) {
  const KnownSystem system(MPI_COMM_WORLD);
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(system.A.matrix());
  std::vector<double> x(system.b.size());
  solver.set("tol", "1e-3");
  const SolveResult loose = solver.solve(system.b.data(), x.data());
  EXPECT_THAT(loose.relative_residual, testing::AllOf(testing::Lt(1e-3), testing::Gt(1e-6)));
  solver.set("tol", "1e-12");
  const SolveResult continued = solver.solve(system.b.data(), x.data(), Memory::host, Guess::given);
  EXPECT_LT(continued.relative_residual, 1e-12);
  EXPECT_LT(continued.iterations, expect_solves(solver, system).iterations);
}

TEST_P(Input, OneCycleIsASymmetricApproximateInverse) {
  const KnownSystem system(MPI_COMM_WORLD);
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(system.A.matrix());
  const std::vector<double> b(system.b.begin(), system.b.end());
  const auto applied = [&](const std::vector<double>& r) {
    std::vector<double> z(r.size(), NAN);
    solver.apply(r.data(), z.data());
    return z;
  };
  const auto dot = [&](const std::vector<double>& u, const std::vector<double>& v) {
    return world.sum(std::inner_product(u.begin(), u.end(), v.begin(), 0.0));
  };
  const std::vector<double>& x = system.answer;
  EXPECT_NEAR(dot(b, applied(b)) / dot(b, x), 1, 0.5);
  EXPECT_NEAR(dot(x, applied(b)) / dot(b, applied(x)), 1, 1e-3);
}

#if CAIRN_CUDA
// The caller's stream follows no other, and b is right only after a long queue of work in it.
TEST_P(Input, WorkFollowsTheCallersStream) {
  if (!on_gpu()) GTEST_SKIP() << "streams are the GPU's";
  const KnownSystem system(MPI_COMM_WORLD);
  ResidentSystem resident(*testbed, system);
  Buffer<double> late_b = zeros<double>(testbed->exec(), system.A.rows());
  Buffer<char> ballast(testbed->exec(), 256 << 20);
  testbed->exec().wait();
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    Solver solver(MPI_COMM_WORLD, options(), stream);
    solver.setup(resident.matrix());
    for (int k = 0; k < 200; ++k) cudaMemsetAsync(ballast.data(), k, ballast.bytes(), stream);
    cudaMemcpyAsync(late_b.data(), resident.b(), late_b.bytes(), cudaMemcpyDeviceToDevice, stream);
    solver.solve(late_b.data(), resident.x().data, Memory::device);
    EXPECT_THAT(download(testbed->exec(), resident.x()), is_close_to(system.answer));
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}
#endif

class Guest : public OnDevice {};
CAIRN_TEST_ON_DEVICES(Guest);

TEST_P(Guest, SeveralSolversLiveAtOnce) {
  const KnownSystem small(MPI_COMM_WORLD, {.side = 8});
  const KnownSystem large(MPI_COMM_WORLD);
  std::optional<Solver> first(std::in_place, MPI_COMM_WORLD, options());
  Solver second(MPI_COMM_WORLD, options().set("precision", "double"));
  first->setup(small.A.matrix());
  second.setup(large.A.matrix());
  expect_solves(*first, small);
  expect_solves(second, large);
  Solver moved = std::move(*first);
  first.reset();
  expect_solves(moved, small);
  moved = std::move(second);
  expect_solves(moved, large);
}

TEST_P(Guest, SubCommunicatorsSolveTheirOwnSystemsAndMayBeFreed) {
  const int colour = world.rank() % 2;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, colour, -world.rank(), &part);
  const KnownSystem system(part, {.side = 8 + 3 * colour});
  Solver solver(part, options());
  MPI_Comm_free(&part);
  for (int round = 0; round <= colour; ++round) {
    solver.setup(system.A.matrix());
    expect_solves(solver, system);
  }
}

TEST_P(Guest, LeavesTheCallersMessagesOutputAndGpuAlone) {
  const KnownSystem system(MPI_COMM_WORLD);
  const int gpu = gpu_in_use();
  int message = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  {
    Solver solver(MPI_COMM_WORLD, options());
    solver.setup(system.A.matrix());
    solution(solver, system);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(gpu_in_use(), gpu);
  const int own = 42;
  MPI_Send(&own, 1, MPI_INT, world.rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  EXPECT_EQ(message, own);
}

Offset heap_bytes() {
#ifdef __SANITIZE_ADDRESS__
  return static_cast<Offset>(__sanitizer_get_current_allocated_bytes());
#else
  const auto heap = mallinfo2();
  return static_cast<Offset>(heap.uordblks + heap.hblkhd);
#endif
}

class Leaks : public OnDevice {};
CAIRN_TEST_ON_DEVICES(Leaks);

TEST_P(Leaks, AThousandRoundsLeaveMemoryFlat) {
  const KnownSystem system(MPI_COMM_WORLD, {.side = 5});
  const auto rounds = [&](int count) {
    for (int round = 0; round < count; ++round) {
      Solver solver(MPI_COMM_WORLD, options());
      solver.setup(system.A.matrix());
      expect_solves(solver, system);
    }
    world.checkpoint();
  };
  const auto free_device_bytes = [&] { return on_gpu() ? testbed->exec().free_bytes() : 0; };
  rounds(300);  // malloc, MPI and CUDA fill their caches.
  const Offset host = heap_bytes();
  const Offset device = free_device_bytes();
  ASSERT_GT(host, 0);
  rounds(1000);
  // malloc's least block, 32 bytes, lost once a round would pass the limit. CUDA's driver keeps more.
  EXPECT_LT(heap_bytes() - host, on_gpu() ? 256'000 : 24'000);
  EXPECT_LE(device - free_device_bytes(), 0);
}

class Faults : public OnDevice {};
CAIRN_TEST_ON_DEVICES(Faults);

TEST_P(Faults, OneRanksBadMatrixIsAnErrorOnAllAndTheSolverGoesOn) {
  const KnownSystem system(MPI_COMM_WORLD);
  const std::vector<std::pair<std::string, void (*)(LocalRows&)>> damages{
      {"column", [](LocalRows& A) { A.columns[0] = A.global_rows; }},
      {"column", [](LocalRows& A) { A.columns[0] = -1; }},
      {"finite", [](LocalRows& A) { A.values[0] = NAN; }},
      {"diagonal", [](LocalRows& A) { A.values.back() = 0; }},
      {"offset", [](LocalRows& A) { A.offsets[0] = 1; }},
      {"offset", [](LocalRows& A) { std::swap(A.offsets[1], A.offsets[2]); }}};
  Solver solver(MPI_COMM_WORLD, options());
  for (const auto& [words, damage] : damages) {
    LocalRows A = system.A;
    if (last_rank()) damage(A);
    EXPECT_THAT([&] { solver.setup(A.matrix()); }, throws(Fault::bad_input, words));
    solver.setup(system.A.matrix());
    expect_solves(solver, system);
  }
}

TEST_P(Faults, OneRanksBadVectorIsAnErrorOnAllAndTheHierarchyStays) {
  const KnownSystem system(MPI_COMM_WORLD);
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(system.A.matrix());
  std::vector<double> x(system.b.size());
  Array<double> b = system.b;
  if (last_rank()) b[0] = INFINITY;
  EXPECT_THAT([&] { solver.solve(b.data(), x.data()); }, throws(Fault::bad_input, "finite"));
  EXPECT_THROW(solver.solve(last_rank() ? nullptr : system.b.data(), x.data()), Error);
  expect_solves(solver, system);
}

TEST_P(Faults, CallsOutOfOrderAndUnknownOptionsAreRefused) {
  const KnownSystem system(MPI_COMM_WORLD);
  Solver solver(MPI_COMM_WORLD, options());
  std::vector<double> x(system.b.size());
  EXPECT_THAT([&] { solver.solve(system.b.data(), x.data()); }, throws(Fault::bad_input, "setup"));
  EXPECT_THAT([&] { solver.apply(system.b.data(), x.data()); }, throws(Fault::bad_input, "setup"));
  EXPECT_THAT([&] { solver.set("tolerance", "1"); }, throws(Fault::bad_input, "tolerance"));
  EXPECT_THAT([&] { solver.set("tol", last_rank() ? "tight" : "1e-8"); }, throws(Fault::bad_input, "tight"));
  solver.setup(system.A.matrix());
  expect_solves(solver, system);
}

TEST_P(Faults, RunningOutOfMemoryIsAnErrorOnAllAndTheSolverGoesOn) {
  const KnownSystem system(MPI_COMM_WORLD);
  // The CPU has no limit to set, so an emulated device stands in for it.
  Solver solver(MPI_COMM_WORLD,
                options().set("device", on_gpu() ? "gpu" : "checking").set("placement", "device"));
  solver.set("device-memory", "16KiB");
  EXPECT_THAT([&] { solver.setup(system.A.matrix()); }, throws(Fault::out_of_memory, "memory"));
  solver.set("device-memory", "1GiB");
  solver.setup(system.A.matrix());
  expect_solves(solver, system);
}

class Update : public OnDevice {};
CAIRN_TEST_ON_DEVICES(Update);

double drifted(Global i, int axis) { return 1.2 + (i + axis) % 3 + 0.2 * std::sin(i); }

TEST_P(Update, NewValuesKeepTheLevelsAndConvergeAsFast) {
  const KnownSystem before(MPI_COMM_WORLD);
  const KnownSystem after(MPI_COMM_WORLD, {.conductance = drifted});
  Solver solver(MPI_COMM_WORLD, options().set("reusable", "on"));
  solver.setup(before.A.matrix());
  const int iterations = expect_solves(solver, before).iterations;
  const Statistics built = solver.statistics();
  EXPECT_FALSE(built.reused);

  solver.update(after.A.matrix());
  EXPECT_LE(expect_solves(solver, after).iterations, iterations + 2);
  const Statistics updated = solver.statistics();
  EXPECT_TRUE(updated.reused);
  EXPECT_EQ(updated.grid_complexity, built.grid_complexity);
  for (const LedgerRow& row : updated.ledger) EXPECT_NE(row.stage, "coarsening");
}

TEST_P(Update, TakesUntidyRowsAndRowsInTheSolversMemory) {
  const KnownSystem before(MPI_COMM_WORLD);
  const KnownSystem after(MPI_COMM_WORLD, {.conductance = drifted});
  const LinearSystem untidy{scrambled(after.A), after.b};
  const ResidentSystem resident(*testbed, untidy);
  Solver solver(MPI_COMM_WORLD, options().set("reusable", "on"));
  solver.setup(scrambled(before.A).matrix());
  solver.update(resident.matrix());
  expect_solves(solver, after);
  EXPECT_TRUE(solver.statistics().reused);
}

TEST_P(Update, WithoutReusableOnlyTheFirstBuildsAnew) {
  const KnownSystem before(MPI_COMM_WORLD);
  const KnownSystem after(MPI_COMM_WORLD, {.conductance = drifted});
  Solver solver(MPI_COMM_WORLD, options());
  solver.setup(before.A.matrix());
  solver.update(before.A.matrix());
  EXPECT_FALSE(solver.statistics().reused);
  solver.update(after.A.matrix());
  EXPECT_TRUE(solver.statistics().reused);
  expect_solves(solver, after);
}

TEST_P(Update, RebuildsUnaskedWhenConvergenceGetsMuchWorse) {
  const auto strong_along = [](int direction) {
    return KnownSystem(MPI_COMM_WORLD, {20, [=](Global, int axis) { return axis == direction ? 1 : 1e-4; }});
  };
  const KnownSystem before = strong_along(0);
  const KnownSystem after = strong_along(1);
  Solver solver(MPI_COMM_WORLD, options().set("reusable", "on"));
  solver.setup(before.A.matrix());
  const int iterations = expect_solves(solver, before).iterations;
  solver.update(after.A.matrix());
  EXPECT_TRUE(solver.statistics().reused);
  EXPECT_THAT(expect_solves(solver, after).notes, testing::Contains(testing::HasSubstr("anew")));
  EXPECT_FALSE(solver.statistics().reused);
  solver.update(after.A.matrix());
  EXPECT_LE(expect_solves(solver, after).iterations, iterations + 4);
}

// The same number of entries in each row, but one row of each rank has another column.
LocalRows with_a_moved_entry(LocalRows A) {
  const Offset middle = A.rows() / 2;
  const auto row = A.columns.begin() + A.offsets[middle];
  *std::find(row, A.columns.end(), A.first_row + middle + 1) += 1;
  return A;
}

TEST_P(Update, GivesTheSameBitsWhateverPatternCameBefore) {
  const KnownSystem before(MPI_COMM_WORLD);
  const KnownSystem after(MPI_COMM_WORLD, {.conductance = drifted});
  const LocalRows moved = last_rank() ? with_a_moved_entry(after.A) : after.A;
  const auto cycle_after = [&](const std::vector<const LocalRows*>& updates) {
    Solver solver(MPI_COMM_WORLD, options().set("reusable", "on"));
    solver.setup(before.A.matrix());
    for (const LocalRows* A : updates) solver.update(A->matrix());
    EXPECT_TRUE(solver.statistics().reused);
    std::vector<double> z(after.b.size());
    solver.apply(after.b.data(), z.data());
    return z;
  };
  const std::vector<double> expected = cycle_after({&after.A});
  EXPECT_EQ(cycle_after({&moved, &after.A}), expected);
  EXPECT_EQ(cycle_after({&moved, &after.A, &after.A, &after.A}), expected);
  EXPECT_EQ(cycle_after({&moved, &moved, &moved}), cycle_after({&moved}));
  EXPECT_TRUE(world.any(cycle_after({&moved}) != expected));
}

TEST_P(Update, DoesWithoutItsRecordedPatternsWhenMemoryIsShort) {
  const KnownSystem before(MPI_COMM_WORLD, {.side = 8});
  const KnownSystem after(MPI_COMM_WORLD, {8, drifted});
  Solver solver(
      MPI_COMM_WORLD,
      options().set("device", on_gpu() ? "gpu" : "checking").set("reusable", "on").set("transport", "mpi"));
  solver.setup(before.A.matrix());
  EXPECT_THAT(solver.statistics().notes, testing::IsEmpty());
  solver.set("device-memory", std::to_string(solver.statistics().peak_device_bytes - 1));
  solver.setup(before.A.matrix());
  EXPECT_THAT(solver.statistics().notes, testing::ElementsAre(testing::HasSubstr("no memory to keep them")));
  solver.set("device-memory", "1GiB");
  solver.update(after.A.matrix());
  EXPECT_TRUE(solver.statistics().reused);
  expect_solves(solver, after);
}

TEST_P(Update, AnotherMatrixIsNeverSolvedWrongly) {
  const KnownSystem before(MPI_COMM_WORLD);
  const KnownSystem after(MPI_COMM_WORLD, {.side = 9});
  Solver solver(MPI_COMM_WORLD, options().set("reusable", "on"));
  solver.setup(before.A.matrix());
  solver.update(after.A.matrix());
  EXPECT_FALSE(solver.statistics().reused);
  expect_solves(solver, after);
}

}  // namespace
}  // namespace cairn::test
