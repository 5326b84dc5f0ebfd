// Coordinates and null spaces from files, and the generated problems that stand for applications.
#include <fmt/format.h>

#include "drivers/io/read.hpp"
#include "drivers/problems/problems.hpp"
#include "tests/cli/program_fixture.hpp"

namespace cairn {
namespace {

std::string matrix_text(const LocalRows& A) {
  std::string text =
      fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", A.rows(), A.entries());
  for (Offset i = 0; i < A.rows(); ++i) {
    for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      text += fmt::format("{} {} {}\n", i + 1, A.columns[k] + 1, A.values[k]);
    }
  }
  return text;
}

std::string dense_text(const DenseRows& dense) {
  Values by_columns;
  for (int j = 0; j < dense.columns; ++j) {
    for (std::size_t k = j; k < dense.values.size(); k += dense.columns)
      by_columns.push_back(dense.values[k]);
  }
  return array_text(by_columns, dense.columns);
}

// A chain of `rows` points with free ends, whose null vector is the constant.
std::string free_chain(int rows) {
  std::string text =
      fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n", rows, 3 * (rows - 1));
  for (int i = 1; i < rows; ++i) text += fmt::format("{0} {0} 1\n{1} {1} 1\n{1} {0} -1\n", i, i + 1);
  return text;
}

using Shares = ProgramTest;

TEST_F(Shares, NeverSplitANode) {
  for (const int size : {2, 3, 4, 5, 6}) {
    const std::string file = save("A.mtx", free_chain(13 * size));
    EXPECT_EQ(read_system(world, file).A.first_row % size, 0) << size;
  }
  const std::string file = save("A.mtx", free_chain(7 * 13));
  EXPECT_EQ(read_system(world, file, {.block_size = 7}).A.first_row % 7, 0);
  const Values xy = sines(26);
  const LoadedSystem system = read_system(world, file, {.coordinates = save("xy.mtx", array_text(xy, 2))});
  EXPECT_EQ(system.hints.block_size, 7);
  ASSERT_EQ(system.hints.coordinates.values.size(), 2 * system.A.rows() / 7);
  EXPECT_EQ(system.hints.coordinates.values[1], xy[13 + system.A.first_row / 7]);
}

TEST_F(Shares, CoordinatesThatDoNotFitAreRefused) {
  const std::string matrix = save("A.mtx", free_chain(24));
  const auto refused = [&](int rows, int columns, const char* block_size, const std::string& cause) {
    const std::string file = save("xyz.mtx", array_text(sines(rows * columns), columns));
    expect_refusal(cairn({"solve", "--matrix", matrix, "--coordinates", file, "--block-size", block_size}), 2,
                   {"xyz.mtx", cause});
  };
  refused(7, 3, "auto", "7 rows");
  refused(3, 8, "auto", "one node per row");
  refused(8, 4, "auto", "2 or 3 columns");
  refused(8, 3, "2", "blocks of 2");
  expect_refusal(cairn({"solve", "--matrix", matrix, "--block-size", "5"}), 2, {"block size 5", "24 rows"});
}

using Hinted = SolveTest;

TEST_P(Hinted, ABeamFromFilesSolvesAsTheGeneratedOneDoes) {
  const LinearSystem beam = generate(Comm(MPI_COMM_SELF), {Problem::beam, {{6, 4, 4}}});
  const std::string matrix = save("A.mtx", matrix_text(beam.A));
  const std::string coordinates = save("xyz.mtx", dense_text(beam.hints.coordinates));
  // In slabs along z, the ranks number the nodes as one rank does.
  ASSERT_EQ(solve({"--problem", "beam", "--size", "6", "4", "4", "-P", "1", "1", std::to_string(world.size()),
                   "--coarsest-size", "30"})
                .status,
            0);
  const nlohmann::json generated = report();
  EXPECT_LE(relative_residual(PlainFile(matrix), solution(), Values(beam.A.rows(), 1)), 1e-8);
  ASSERT_EQ(solve({"--matrix", matrix, "--coordinates", coordinates, "--coarsest-size", "30"}).status, 0);
  EXPECT_EQ(report().at("history"), generated.at("history"));
  for (const char* key : {"method", "smoother"}) EXPECT_TRUE(report().at("levels").at(0).contains(key));
  EXPECT_TRUE(report().contains("transport"));
}

TEST_P(Hinted, ADeclaredNullSpaceIsTakenOutOfBAndReported) {
  const std::string matrix = save("A.mtx", free_chain(16));
  Values b(16, 0.0);
  b[0] = 1;  // Its constant part is 1/16 in each row, and so of length 1/4.
  const std::string rhs = save("b.mtx", array_text(b));
  for (double& value : b) value -= 1.0 / 16;
  for (const std::string& space : {std::string("constant"), save("null.mtx", array_text(Values(16, 3.0)))}) {
    const Outcome outcome = solve({"--matrix", matrix, "--rhs", rhs, "--null-space", space});
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_TRUE(mentions(outcome.out, {"2.500e-01 of |b|"}));
    EXPECT_NEAR(report().at("null_space_share"), 0.25, 1e-12);
    EXPECT_LE(relative_residual(PlainFile(matrix), solution(), b), 1e-8);
  }
  expect_refusal(solve({"--matrix", matrix, "--null-space", "constnat"}), 2, {"constnat", "constant"});
}

TEST_P(Hinted, TheRightHandSideInAFileIsUsedUnlessAnotherIsNamed) {
  const std::string dump = save("A.mtx",
                                "%%MatrixMarket matrix coordinate real general\n%%NVAMG 1 1 rhs solution\n"
                                "2 2 2\n1 1 2\n2 2 4\n2\n6\n20\n2\n3\n5\n");
  const Outcome outcome = solve({"--matrix", dump});
  EXPECT_TRUE(mentions(outcome.out, {"b is the right-hand side", "--guess"}));
  EXPECT_LT(largest_error(solution(), {3, 5}), 1e-8);
  ASSERT_EQ(solve({"--matrix", dump, "--guess", dump}).status, 0);
  EXPECT_EQ(report().at("iterations"), 0);
  ASSERT_EQ(solve({"--matrix", dump, "--rhs", save("b.txt", "4\n4\n")}).status, 0);
  EXPECT_LT(largest_error(solution(), {2, 1}), 1e-8);
}

TEST_P(Hinted, EveryApplicationProblemConverges) {
  for (const char* problem :
       {"stretched", "rotated", "plane", "reservoir", "bubbles", "convection", "shuffled"}) {
    const Outcome outcome = solve({"--problem", problem, "--size", "10", "--coarsest-size", "20"});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
  expect_refusal(solve({"--problem", "plane", "-n", "4", "4", "4"}), 2, {"two-dimensional"});
}

TEST_P(Hinted, AGeneratedProblemDoesNotCrossToTheDevice) {
  const std::string device = GetParam() == "gpu" ? "gpu" : "checking";
  const auto uploaded = [&](Words arguments) {
    arguments.insert(arguments.begin(), {"solve", "--problem", "27pt", "--size", "6", "--device", device,
                                         "--json", path("report.json")});
    EXPECT_EQ(cairn(arguments).status, 0);
    double bytes = 0;
    const nlohmann::json ledger = report().at("ledger");
    for (const nlohmann::json& row : ledger) {
      if (row.at("phase") == "transfer") bytes += row.at("bytes_to_device").get<double>();
    }
    return bytes;
  };
  EXPECT_EQ(uploaded({}), 0);
  EXPECT_EQ(uploaded({"--rhs", save("b.mtx", array_text(sines(216)))}), 216 * 8);
  EXPECT_GT(uploaded({"--device-memory", "1G"}), 4096 * 8);
}

INSTANTIATE_TEST_SUITE_P(Cpu, Hinted, testing::Values("cpu"));
INSTANTIATE_TEST_SUITE_P(Gpu, Hinted, testing::Values("gpu"));

}  // namespace
}  // namespace cairn
