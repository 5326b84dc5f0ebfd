// The C interface: the same answers as in C++, and a status in place of each exception.
#include "cairn/cairn.h"
#include "tests/api/support.hpp"

namespace cairn::test {
namespace {

using testing::HasSubstr;

cairn_matrix for_c(const Matrix& A) {
  return {A.rows,
          A.offsets.data,
          A.columns.data,
          A.values,
          A.offsets.bits,
          A.columns.bits,
          A.memory == Memory::device ? CAIRN_DEVICE : CAIRN_HOST,
          A.borrow};
}

class CInterface : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    create("auto");
  }
  void create(const std::string& transport) {
    cairn_destroy(solver);
    const std::string text =
        " coarsest-size = 20, device=" + GetParam() + ",reusable=on,transport=" + transport + "\n";
    ASSERT_EQ(cairn_create_f(MPI_Comm_c2f(MPI_COMM_WORLD), text.c_str(), nullptr, &solver), CAIRN_OK);
  }
  void TearDown() override { cairn_destroy(solver); }

  cairn_status solve() {
    return cairn_solve(solver, system.b.data(), x.data(), CAIRN_HOST, CAIRN_GUESS_ZERO, &result);
  }

  const KnownSystem system{MPI_COMM_WORLD};
  const cairn_matrix A = for_c(system.A.matrix());
  std::vector<double> x = std::vector<double>(system.b.size());
  cairn_solver* solver = nullptr;
  cairn_result result{};
};
CAIRN_TEST_ON_DEVICES(CInterface);

TEST_P(CInterface, GivesWhatTheCxxInterfaceGives) {
  Solver twin(MPI_COMM_WORLD, options().set("reusable", "on"));
  twin.setup(system.A.matrix());
  const SolveResult expected = expect_solves(twin, system);
  EXPECT_EQ(cairn_setup(solver, &A), CAIRN_OK);
  EXPECT_EQ(solve(), CAIRN_OK);
  EXPECT_EQ(x, solution(twin, system));
  EXPECT_EQ(result.iterations, expected.iterations);
  EXPECT_EQ(result.relative_residual, expected.relative_residual);

  std::vector<double> z(x.size());
  twin.apply(system.b.data(), z.data());
  EXPECT_EQ(cairn_apply(solver, system.b.data(), x.data(), CAIRN_HOST), CAIRN_OK);
  EXPECT_EQ(x, z);

  cairn_statistics statistics{};
  EXPECT_EQ(cairn_get_statistics(solver, &statistics), CAIRN_OK);
  EXPECT_EQ(statistics.rows, system.A.global_rows);
  EXPECT_EQ(statistics.levels, twin.statistics().levels.size());
  EXPECT_EQ(statistics.operator_complexity, twin.statistics().operator_complexity);
  EXPECT_EQ(statistics.on_gpu, on_gpu());
}

TEST_P(CInterface, UpdatesAndContinuesInTheSolversMemory) {
  ResidentSystem resident(*testbed, system);
  const cairn_matrix there = for_c(resident.matrix());
  EXPECT_EQ(cairn_setup(solver, &there), CAIRN_OK);
  EXPECT_EQ(cairn_update(solver, &there), CAIRN_OK);
  EXPECT_EQ(cairn_solve(solver, resident.b(), resident.x().data, there.memory, CAIRN_GUESS_ZERO, nullptr),
            CAIRN_OK);
  EXPECT_EQ(cairn_solve(solver, resident.b(), resident.x().data, there.memory, CAIRN_GUESS_GIVEN, &result),
            CAIRN_OK);
  EXPECT_EQ(result.iterations, 0);
  EXPECT_THAT(download(testbed->exec(), resident.x()), is_close_to(system.answer));
  cairn_statistics statistics{};
  cairn_get_statistics(solver, &statistics);
  EXPECT_EQ(statistics.reused, 1);
  cairn_destroy(std::exchange(solver, nullptr));  // Before the arrays that it borrows.
}

TEST_P(CInterface, SolvesForColumnsThatLieAStrideApart) {
  const std::size_t rows = x.size();
  const auto stride = static_cast<std::int64_t>(rows + 3);
  std::vector<double> all_b(3 * stride);
  std::vector<double> all_x(3 * stride, 7);
  for (const std::size_t i : below(rows)) all_b[i] = all_b[2 * stride + i] = system.b[i];
  std::array<cairn_result, 3> results{};
  const auto solve_three = [&](std::int64_t apart) {
    return cairn_solve_many(solver, 3, all_b.data(), all_x.data(), apart, CAIRN_HOST, CAIRN_GUESS_ZERO,
                            results.data());
  };
  EXPECT_EQ(cairn_setup(solver, &A), CAIRN_OK);
  EXPECT_EQ(solve_three(stride), CAIRN_OK);
  EXPECT_THAT(std::vector(all_x.begin() + 2 * stride, all_x.end() - 3), is_close_to(system.answer));
  EXPECT_EQ(all_x[rows], 7);
  EXPECT_EQ(results[1].iterations, 0);
  EXPECT_EQ(cairn_last_solve_of(solver, 2)->history_length, results[2].iterations);
  EXPECT_EQ(cairn_last_solve_of(solver, 3), nullptr);

  EXPECT_EQ(solve_three(last_rank() ? 1 : stride), CAIRN_BAD_INPUT);
  EXPECT_THAT(cairn_error_message(), HasSubstr("stride"));
  EXPECT_EQ(cairn_set(solver, "max-iterations", "2"), CAIRN_OK);
  EXPECT_EQ(solve_three(stride), CAIRN_NOT_CONVERGED);
}

TEST_P(CInterface, NotConvergingHasItsOwnStatusAndAResult) {
  EXPECT_EQ(cairn_setup(solver, &A), CAIRN_OK);
  EXPECT_EQ(cairn_set(solver, "max-iterations", "2"), CAIRN_OK);
  EXPECT_EQ(solve(), CAIRN_NOT_CONVERGED);
  EXPECT_EQ(result.iterations, 2);
  EXPECT_THAT(cairn_error_message(), HasSubstr("iteration"));
}

TEST_P(CInterface, OneRanksMistakeIsAStatusOnAllAndTheSolverGoesOn) {
  const auto expect_refused = [](cairn_status status, const char* words) {
    EXPECT_EQ(status, CAIRN_BAD_INPUT);
    EXPECT_THAT(cairn_error_message(), HasSubstr(words));
  };
  cairn_matrix no_width = A;
  if (last_rank()) no_width.column_bits = 0;
  cairn_statistics statistics{};
  expect_refused(cairn_get_statistics(solver, &statistics), "setup");
  expect_refused(cairn_setup(solver, &no_width), "column_bits");
  expect_refused(cairn_setup(solver, last_rank() ? nullptr : &A), "NULL");
  expect_refused(cairn_set(solver, "tol", last_rank() ? nullptr : "1e-8"), "NULL");
  expect_refused(cairn_set(solver, "smother", "jacobi"), "smother");
  expect_refused(cairn_setup(nullptr, &A), "NULL");

  cairn_solver* other = solver;
  expect_refused(cairn_create(MPI_COMM_WORLD, last_rank() ? "fast" : nullptr, nullptr, &other), "NAME=VALUE");
  EXPECT_EQ(other, nullptr);
  expect_refused(cairn_create(MPI_COMM_NULL, nullptr, nullptr, &other), "MPI_COMM_NULL");

  EXPECT_EQ(cairn_setup(solver, &A), CAIRN_OK);
  EXPECT_EQ(solve(), CAIRN_OK);
  EXPECT_THAT(x, is_close_to(system.answer));
}

// The transport is named, because a trial could choose differently for the two.
TEST_P(CInterface, ReportsWhatTheCxxInterfaceReports) {
  create("mpi");
  Solver twin(MPI_COMM_WORLD, options().set("reusable", "on").set("transport", "mpi"));
  std::vector<std::string> expected_lines;
  std::vector<std::string> lines;
  twin.on_progress([&](std::string_view line) { expected_lines.emplace_back(line); });
  cairn_on_progress(
      solver, [](const char* line, void* to) { static_cast<decltype(lines)*>(to)->emplace_back(line); },
      &lines);
  twin.setup(system.A.matrix());
  const SolveResult expected = expect_solves(twin, system);
  const Statistics all = twin.statistics();
  EXPECT_EQ(cairn_last_solve(solver), nullptr);
  EXPECT_EQ(cairn_setup(solver, &A), CAIRN_OK);
  EXPECT_EQ(solve(), CAIRN_OK);
  EXPECT_THAT(lines, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Eq(expected_lines)));

  const cairn_setup_report* setup = nullptr;
  ASSERT_EQ(cairn_get_setup_report(solver, &setup), CAIRN_OK);
  EXPECT_EQ(setup->device, all.device);
  EXPECT_THAT(all.notes, testing::ElementsAreArray(setup->notes, setup->note_count));
  ASSERT_EQ(setup->level_count, all.levels.size());
  for (const int depth : below(setup->level_count)) {
    EXPECT_EQ(setup->levels[depth]->nonzeros, all.levels[depth].nonzeros);
    EXPECT_EQ(setup->levels[depth]->smoother, all.levels[depth].smoother);
  }
  const cairn_solve_report* last = cairn_last_solve(solver);
  ASSERT_NE(last, nullptr);
  EXPECT_EQ(last->krylov, expected.krylov);
  EXPECT_THAT(expected.history, testing::ElementsAreArray(last->history, last->history_length));

  cairn_on_progress(solver, nullptr, nullptr);
  EXPECT_EQ(solve(), CAIRN_OK);
  EXPECT_EQ(lines, expected_lines);
  EXPECT_EQ(cairn_solve(solver, nullptr, nullptr, CAIRN_HOST, CAIRN_GUESS_ZERO, nullptr), CAIRN_BAD_INPUT);
  EXPECT_EQ(cairn_last_solve(solver), nullptr);
}

TEST_P(CInterface, UpdatesByValuesAlone) {
  EXPECT_EQ(cairn_setup(solver, &A), CAIRN_OK);
  auto doubled = system.A.values;
  for (double& value : doubled) value *= 2;
  EXPECT_EQ(cairn_update_values(solver, doubled.data(), nullptr, CAIRN_HOST), CAIRN_OK)
      << cairn_error_message();
  EXPECT_EQ(solve(), CAIRN_OK);
  for (double& value : x) value *= 2;
  EXPECT_THAT(x, is_close_to(system.answer));
}

TEST_P(CInterface, OneRanksBadDenseMatrixIsRefusedOnAll) {
  const cairn_dense_matrix none{};
  for (const auto set : {cairn_set_coordinates, cairn_set_near_null_space, cairn_set_null_space}) {
    EXPECT_EQ(set(solver, last_rank() ? nullptr : &none), CAIRN_BAD_INPUT);
    EXPECT_EQ(set(solver, &none), CAIRN_OK);
  }
}

TEST(CInterfaceOptions, AreListedAsInCxx) {
  int index = 0;
  for (const OptionInfo& expected : Options::describe()) {
    const cairn_option* option = cairn_describe_option(index++);
    ASSERT_NE(option, nullptr);
    EXPECT_EQ(option->name, expected.name);
    EXPECT_EQ(option->default_value, expected.default_value);
    EXPECT_THAT(expected.choices, testing::ElementsAreArray(option->choices, option->choice_count));
  }
  EXPECT_EQ(cairn_describe_option(index), nullptr);
  EXPECT_EQ(cairn_describe_option(-1), nullptr);
}

TEST(CInterfaceMemory, RunningOutHasItsOwnStatus) {
  const KnownSystem system(MPI_COMM_WORLD);
  const cairn_matrix A = for_c(system.A.matrix());
  cairn_solver* solver = nullptr;
  ASSERT_EQ(cairn_create(MPI_COMM_WORLD, "device=checking,placement=device,device,device-memory=16KiB",
                         nullptr, &solver),
            CAIRN_OK);
  EXPECT_EQ(cairn_setup(solver, &A), CAIRN_OUT_OF_MEMORY);
  cairn_destroy(solver);
}

}  // namespace
}  // namespace cairn::test
