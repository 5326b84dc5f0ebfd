// Matrices from outside the project, under CAIRN_SHARED_DIR/matrices, each with its right outcome.
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "tests/cli/program_fixture.hpp"

namespace cairn {
namespace {

class SharedFiles : public SolveTest {
 protected:
  void SetUp() override {
    const char* shared = std::getenv("CAIRN_SHARED_DIR");
    matrices_ = std::filesystem::path(shared != nullptr ? shared : "") / "matrices";
    if (!std::filesystem::exists(matrices_)) GTEST_SKIP() << "CAIRN_SHARED_DIR has no folder 'matrices'";
    SolveTest::SetUp();
  }

  std::string real(const std::string& name) const { return matrices_ / (name + ".mtx"); }
  std::string awkward(const std::string& name) const { return real("awkward/" + name); }

  // With the defaults, and with a coarsest level too small to hide a fault in coarsening.
  void each_way(const std::string& matrix, const std::string& rhs,
                const std::function<void(const Outcome&)>& check) {
    for (Words arguments : {Words{}, Words{"--coarsest-size", "9"}}) {
      arguments.insert(arguments.end(), {"--matrix", awkward(matrix), "--rhs", awkward(rhs)});
      const Outcome outcome = solve(arguments);
      SCOPED_TRACE(testing::PrintToString(arguments) + "\n" + outcome.out + outcome.err);
      check(outcome);
    }
  }

  double true_residual(const std::string& matrix, const std::string& rhs) const {
    return relative_residual(PlainFile(matrix), solution(), PlainFile(rhs).values);
  }

  void expect_solved(const Outcome& outcome, const std::string& name, const Values& expected) const {
    ASSERT_EQ(outcome.status, 0);
    EXPECT_LE(true_residual(awkward(name), awkward(name + "_b")), 1e-8);
    EXPECT_LE(largest_error(solution(), expected), 1e-5);
  }

  void expect_honest(const Outcome& outcome, const std::string& matrix, const std::string& rhs) const {
    ASSERT_LE(outcome.status, 1);
    const double residual = true_residual(matrix, rhs);
    EXPECT_NEAR(report().at("relative_residual"), residual, 1e-3 * residual + 1e-14);
    EXPECT_EQ(report().at("converged"), outcome.status == 0);
    EXPECT_TRUE(outcome.status == 0 ? residual <= 1e-8 : report().at("reason").is_string());
  }

  // Solves with b = A sin(i).
  Outcome solve_real(const std::string& name, Words arguments = {}) const {
    const PlainFile A(real(name));
    arguments.insert(arguments.end(),
                     {"--matrix", real(name), "--rhs", save("b.mtx", array_text(A.times(sines(A.rows))))});
    return solve(arguments);
  }

 private:
  std::filesystem::path matrices_;
};

Values counting(int count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST_P(SharedFiles, FormsThatPeopleSaveSolve) {
  for (const char* name :
       {"clean", "crlf", "utf8_bom", "upper_case_banner", "blank_lines", "comments_in_data",
        "no_final_newline", "tabs_and_padding", "fortran_d_exponent", "number_spellings", "integer_field",
        "symmetric_lower", "symmetric_upper", "duplicates", "unsorted", "explicit_zeros"}) {
    each_way(name, "clean_b", [&](const Outcome& outcome) { expect_solved(outcome, "clean", counting(36)); });
  }
  each_way("clean", "clean_b_coordinate",
           [&](const Outcome& outcome) { expect_solved(outcome, "clean", counting(36)); });
  each_way("dense_array", "dense_array_b",
           [&](const Outcome& outcome) { expect_solved(outcome, "dense_array", counting(4)); });
}

TEST_P(SharedFiles, AZeroRightHandSideTakesNoIterations) {
  each_way("clean", "clean_b_zero", [&](const Outcome& outcome) {
    ASSERT_EQ(outcome.status, 0);
    EXPECT_EQ(solution(), Values(36, 0));
    EXPECT_EQ(report().at("iterations"), 0);
    EXPECT_EQ(report().at("relative_residual"), 0);
  });
}

TEST_P(SharedFiles, NumericallyAwkwardSystemsSolve) {
  for (const std::string name : {"one_by_one", "three_rows", "diagonal", "weak_couplings",
                                 "negative_definite", "dirichlet_identity_rows", "penalty_1e30",
                                 "scaled_1e-40", "scaled_1e+40", "disconnected_blocks", "dense_row"}) {
    each_way(name, name + "_b", [&](const Outcome& outcome) {
      expect_solved(outcome, name, sines(PlainFile(awkward(name)).rows));
      if (name == "diagonal") {
        EXPECT_NE(report().at("levels").at(0).at("format"), "dense");
      }
    });
  }
}

TEST_P(SharedFiles, SignAndScaleDoNotChangeTheIterations) {
  const auto iterations = [&](const std::string& name) {
    std::vector<int> counts;
    each_way(name, name + "_b", [&](const Outcome&) { counts.push_back(report().at("iterations")); });
    return counts;
  };
  const std::vector<int> expected = iterations("scaled_1e-40");
  EXPECT_EQ(iterations("scaled_1e+40"), expected);
  EXPECT_EQ(iterations("negative_definite"), expected);
}

TEST_P(SharedFiles, SingularSystemsSolveUpToAConstantABlock) {
  const auto check = [&](const std::string& name, int first_block) {
    each_way(name, name + "_b", [&](const Outcome& outcome) {
      const Values x = solution();
      const Values s = sines(PlainFile(awkward(name)).rows);
      Values expected = s;
      for (int i = 0; i < std::ssize(x); ++i) {
        const int start = i < first_block ? 0 : first_block;
        expected[i] += x[start] - s[start];
      }
      expect_solved(outcome, name, expected);
      EXPECT_LE(largest_error(expected, s), 1e3) << "a huge constant would hide any error";
    });
  };
  check("neumann", 0);
  check("neumann_two_islands", 81);
}

TEST_P(SharedFiles, SystemsThatMayNotSolveAreReportedHonestly) {
  each_way("neumann", "neumann_b_inconsistent", [&](const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 1);
    expect_honest(outcome, awkward("neumann"), awkward("neumann_b_inconsistent"));
  });
  each_way("indefinite_shift", "indefinite_shift_b", [&](const Outcome& outcome) {
    expect_honest(outcome, awkward("indefinite_shift"), awkward("indefinite_shift_b"));
  });
  expect_honest(solve_real("sherman5"), real("sherman5"), path("b.mtx"));
}

TEST_P(SharedFiles, RefusalsNameTheFileThePlaceAndTheCause) {
  const std::vector<Words> refusals{{"zero_diagonal", "line 64:", "row 15", "zero diagonal"},
                                    {"missing_diagonal", "row 15", "no diagonal"},
                                    {"empty_row", "row 20", "empty"},
                                    {"nan_value", "line 50:", "not finite"},
                                    {"decimal_comma", "line 50:", "-2,5"},
                                    {"index_out_of_range", "line 50:", "column 37"},
                                    {"zero_based", "line 3:", "indices start at 1"},
                                    {"truncated", "line 101:", "file ends"},
                                    {"extra_entries", "line 155:", "152", "156"},
                                    {"symmetric_both_triangles", "line 6:", "line 4"},
                                    {"non_square", "line 2:", "3 x 4"},
                                    {"claims_1e12_entries", "line 2:", "bytes"},
                                    {"claims_3e9_rows", "line 2:", "3000000000 rows"},
                                    {"complex_field", "line 1:", "are complex"},
                                    {"pattern_field", "line 1:", "no values"},
                                    {"empty_file", "is empty"},
                                    {"tar_archive", "line 1:", "no Matrix Market banner"}};
  for (const Words& names : refusals) {
    each_way(names[0], "clean_b", [&](const Outcome& outcome) { expect_refusal(outcome, 2, names); });
  }
  for (const Words& names :
       {Words{"clean_b_short", "line 2:", "35", "36"}, Words{"clean_b_inf", "line 20:"}}) {
    each_way("clean", names[0], [&](const Outcome& outcome) { expect_refusal(outcome, 2, names); });
  }
}

// The counts are hypre 2.26's, with PMIS, ext+i and l1-Jacobi.
TEST_P(SharedFiles, RealMatricesTakeAtMostAQuarterMoreIterationsThanHypre) {
  const std::vector<std::pair<std::string, int>> peers{
      {"1138_bus", 12},    {"ani4", 23},        {"local_disc_galerkin_diffusion", 57},
      {"bar", 95},         {"tucker21935", 41}, {"unit_square", 12},
      {"recirc_flow", 30}, {"orsirr_1", 12}};
  for (const auto& [name, iterations] : peers) {
    const Outcome outcome = solve_real(name);
    SCOPED_TRACE(outcome.out + outcome.err);
    EXPECT_EQ(outcome.status, 0);
    expect_honest(outcome, real(name), path("b.mtx"));
    EXPECT_LE(report().at("iterations").get<int>(), 1.25 * iterations);
  }
}

TEST_P(SharedFiles, TheBlockSizeCutsTheIterationsOfElasticity) {
  ASSERT_EQ(solve_real("bar", {"--block-size", "1", "--smoother", "l1-jacobi"}).status, 0);
  const int as_scalar = report().at("iterations");
  ASSERT_EQ(solve_real("bar", {"--block-size", "3", "--smoother", "l1-jacobi"}).status, 0);
  EXPECT_LT(report().at("iterations").get<int>(), as_scalar);
  EXPECT_LE(report().at("iterations").get<int>(), 40);
}

INSTANTIATE_TEST_SUITE_P(Cpu, SharedFiles, testing::Values("cpu"));
INSTANTIATE_TEST_SUITE_P(Gpu, SharedFiles, testing::Values("gpu"));

}  // namespace
}  // namespace cairn
