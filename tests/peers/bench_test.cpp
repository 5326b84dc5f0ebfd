// The benchmark's rules, with a solver that misbehaves on request, and the command as a user runs it.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "drivers/bench/contest.hpp"
#include "drivers/bench/residual.hpp"
#include "drivers/bench/suite.hpp"
#include "drivers/bench/tables.hpp"
#include "drivers/cairn/commands.hpp"
#include "drivers/common/program.hpp"
#include "drivers/peers/symmetry.hpp"
#include "tests/io/scratch.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

TEST(BenchResidual, MatchesAClosedForm) {
  const Comm world(MPI_COMM_WORLD);
  // On a line of 10 points, x_i = i^2 has A x = -2 but at the ends.
  const LinearSystem system = generate(world, {.grid = {.size = {1, 1, 10}, .per_rank = false}});
  std::vector<double> x(system.b.size());
  for (Offset i = 0; i < std::ssize(x); ++i) x[i] = std::pow(system.A.first_row + i, 2);
  const double expected = std::sqrt((2 * 2 + 8 * 3 * 3 + 97 * 97) / 10.0);
  EXPECT_DOUBLE_EQ(ResidualCheck(world, system)(system.A.values, x), expected);
}

TEST(BenchRules, OneUnequalPairMakesAMatrixUnsymmetric) {
  const Comm world(MPI_COMM_WORLD);
  LinearSystem system = generate(world, case_named("bubbles:12", 1).spec);
  EXPECT_TRUE(is_symmetric(world, system.A));
  if (world.rank() == 0) system.A.values[1] *= 1.01;
  EXPECT_FALSE(is_symmetric(world, system.A));
}

// Its answer is its residual, which its setting's name decides.
class Scripted : public Contender {
 public:
  explicit Scripted(std::vector<std::string> names) : names_(std::move(names)) {}
  std::vector<std::string> settings() const override { return names_; }
  void prepare(int setting, const StoppingRule& stop) override {
    EXPECT_NE(name_, "throws") << "used after an exception";
    name_ = names_.at(setting);
    tolerance_ = stop.tolerance;
  }
  void setup() override {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (name_ == "throws" && rank == 0) throw Error(Fault::out_of_memory, "no room");
  }
  void solve() override {}
  RunReport finish(std::span<double> x) override {
    x[0] = name_ == "wrong" ? 1 : name_ == "nan" ? NAN : name_ == "optimist" ? 2 * tolerance_ : 0;
    return {.iterations = 5, .peak_bytes = 100 * std::ssize(name_)};
  }

 private:
  std::vector<std::string> names_;
  std::string name_;
  double tolerance_ = 0;
};

Measurement measure_scripted(const std::vector<std::string>& settings, bool may_tighten = true) {
  std::array<double, 1> answer{};
  const Entrant entrant{"peer", [&] { return std::make_unique<Scripted>(settings); },
                        [](std::span<const double> x) { return x[0]; }, may_tighten};
  return measure(Comm(MPI_COMM_WORLD), entrant, {.stop = {1e-8, 100}, .repeats = 3}, answer);
}

TEST(BenchRules, OnlyASettingThatTrulyConvergesCounts) {
  const Measurement peer = measure_scripted({"throws", "wrong", "nan", "the right one"});
  EXPECT_EQ(peer.best, 3);
  EXPECT_EQ(peer.repeats.size(), 3);
  EXPECT_EQ(peer.leanest_bytes(), 1300);
  const std::string text = measurement_lines({.rows_of_fullest_rank = 1}, peer);
  EXPECT_THAT(text, HasSubstr("throws: failed: no room"));
  EXPECT_THAT(text, HasSubstr("wrong: did not converge"));
  EXPECT_THAT(text, HasSubstr("nan: did not converge"));
}

TEST(BenchRules, APeerThatJustMissesMayTryALowerTolerance) {
  EXPECT_TRUE(measure_scripted({"optimist"}).result().converged);
  EXPECT_FALSE(measure_scripted({"optimist"}, false).result().converged);
}

Measurement with_times(std::initializer_list<double> seconds) {
  Measurement measurement{.trials = {{}}};
  for (const double each : seconds) measurement.repeats.push_back({each / 4, each * 3 / 4, 0, true});
  return measurement;
}

TEST(BenchRules, RatiosAreOfMediansAgainstTheFastestPeerThatConverged) {
  const Measurement failed = measure_scripted({"wrong"});
  const Contest one{.variants = {with_times({9, 1, 2})},
                    .peers = {with_times({6}), failed, with_times({4, 3, 50})}};
  const Contest two{.variants = {with_times({1})}, .peers = {with_times({8})}};
  const Contest none{.variants = {with_times({1})}, .peers = {failed}};
  EXPECT_DOUBLE_EQ(one.ratio(one.variants[0]), 2);
  EXPECT_DOUBLE_EQ(geometric_mean({one, two}, 0), 4);
  EXPECT_EQ(geometric_mean({one, none}, 0), 0);
}

TEST(BenchRules, TheSuiteHasItsStatedSizes) {
  for (const auto& [name, rows, entries] : {std::tuple{"laplace", 16'777'216, 117'047'296},
                                            {"27pt", 8'000'000, 213'847'192},
                                            {"jumps", 16'777'216, 117'047'296},
                                            {"aniso", 16'777'216, 117'047'296},
                                            {"small", 262'144, 1'810'432},
                                            {"plane", 16'000'000, 79'984'000},
                                            {"beam", 3'244'800, 256'794'606}}) {
    const ShareSize size = share_size(case_named(name, 1).spec, 0, 1);
    EXPECT_EQ(size.rows, rows) << name;
    EXPECT_EQ(size.entries, entries) << name;
  }
  EXPECT_EQ(share_size(case_named("cloud", 1).spec, 0, 1).rows, 8'000'000);
}

class BenchCommand : public ScratchTest {
 protected:
  int bench(const std::string& line) {
    std::istringstream words("bench --json " + path("out.json") + " " + line);
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status =
        run_guarded(world, "cairn", {std::istream_iterator<std::string>(words), {}}, run_cairn);
    output = testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr();
    return status;
  }
  nlohmann::json report() const { return nlohmann::json::parse(contents(path("out.json"))); }
  void expect_output(const std::string& words) const {
    if (world.rank() != 0) return;
    EXPECT_THAT(output, HasSubstr(words));
  }

  void expect_whole_suite(const std::string& device) {
    ASSERT_EQ(bench("--scale 0.06 --repeats 1 --coarsest-size 20 --device " + device), 0) << output;
    const nlohmann::json json = report();
    EXPECT_EQ(json["device"], device);
    ASSERT_EQ(json["cases"].size(), 6);
    for (const auto& each : json["cases"]) {
      const auto& solvers = each["solvers"];
      EXPECT_EQ(solvers.size(), 1 + json["peers"].size());
      for (const auto& solver : solvers) {
        // With 32 rows on each of two GPU ranks, hypre's ext+e setting stops short of the tolerance.
        for (const auto& trial : solver["trials"])
          EXPECT_TRUE(trial["converged"] || (device == "gpu" && world.size() > 1)) << each["name"] << trial;
        EXPECT_LE(solver["relative_residual"], 1e-8);
      }
    }
    EXPECT_EQ(json["geometric_mean"]["cairn"].is_number(), !json["peers"].empty());
  }

  std::string output;
};

TEST_F(BenchCommand, EverySettingOfEverySolverSolvesTheSuite) { expect_whole_suite("cpu"); }

using GpuBench = BenchCommand;
TEST_F(GpuBench, EverySettingOfEverySolverSolvesTheSuite) {
  if (world.any(!gpu_available())) GTEST_SKIP() << "there is no GPU";
  expect_whole_suite("gpu");
}

TEST_F(BenchCommand, EverySolverSolvesTheApplicationSuite) {
  ASSERT_EQ(bench("--suite applications --scale 0.04 --repeats 1 --coarsest-size 20 --device cpu"), 0)
      << output;
  expect_output("bracket is left out");
  const nlohmann::json cases = report()["cases"];
  ASSERT_EQ(cases.size(), 8);
  for (const auto& each : cases) {
    for (const auto& solver : each["solvers"]) {
      EXPECT_EQ(solver["converged"], true) << each["name"] << solver["solver"];
      const bool gmres = solver["setting"].get<std::string>().ends_with("GMRES");
      EXPECT_EQ(gmres, each["name"] == "convection" && solver["solver"] != "cairn");
    }
  }
}

TEST_F(BenchCommand, ACaseThatIsNotGeneratedComesFromTheFolder) {
  const std::string text = "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n";
  save("mesh.mtx", text);
  const std::string files = " --repeats 1 --peers none --files " + folder.string();
  ASSERT_EQ(bench("--cases mesh,small:4" + files), 0) << output;
  EXPECT_EQ(report()["cases"][0]["nonzeros"], 4);
  EXPECT_EQ(bench("--suite applications" + files), 2);
  expect_output("heat.petsc");
  save("mesh_xyz.mtx", "1 2 3 4\n");
  EXPECT_EQ(bench("--cases mesh" + files), 2);
  expect_output("mesh_xyz.mtx");
  on_rank_0([&] { std::filesystem::create_symlink("out.json", path("heat.mtx")); });
  EXPECT_EQ(bench("--cases heat" + files), 2);
  expect_output("would overwrite");
}

TEST_F(BenchCommand, VariantsStagesAndUpdateGetTheirRows) {
  ASSERT_EQ(bench("--cases aniso:14 --peers none --repeats 2 --stages --update --variant precision=double "
                  "--variant preconditioner=diagonal,max-iterations=500"),
            0)
      << output;
  const nlohmann::json each = report()["cases"][0];
  EXPECT_EQ(each["rows"], 14 * 14 * 14);
  ASSERT_EQ(each["solvers"].size(), 3);
  EXPECT_EQ(each["solvers"][1]["repeats"].size(), 2);
  EXPECT_GT(each["solvers"][2]["iterations"], 2 * each["solvers"][0]["iterations"].get<int>());
  EXPECT_EQ(each["update"]["update"]["remark"], "");
  EXPECT_EQ(each["update"]["update"]["converged"], true);
  for (const char* words : {"precision=double", "interpolation", "GB/s", "full setup / update"})
    expect_output(words);
}

TEST_F(BenchCommand, TakesOneProblemOrFileAsSolveDoes) {
  const std::string grid = " --repeats 1 -n 6 5 4 -P 1 1 " + std::to_string(world.size());
  for (const std::string choice : {"--problem 27pt", "--cases 27pt"}) {
    ASSERT_EQ(bench(choice + grid), 0) << output;
    EXPECT_EQ(report()["cases"][0]["rows"], 120 * world.size());
    EXPECT_EQ(report()["cases"][0]["name"], "27pt");
  }
  const std::string file =
      save("A.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n");
  ASSERT_EQ(bench("--repeats 1 --matrix " + file), 0) << output;
  EXPECT_EQ(report()["cases"][0]["nonzeros"], 4);
}

TEST_F(BenchCommand, NotConvergingIsShownAndIsTheStatus) {
  EXPECT_EQ(bench("--cases small:14,27pt:14 --max-iterations 2"), 1);
  expect_output("did not converge");
  EXPECT_EQ(report()["cases"][1]["solvers"][0]["converged"], false);
  EXPECT_TRUE(report()["geometric_mean"]["cairn"].is_null());
}

TEST_F(BenchCommand, BadUsageIsRefusedBeforeAnyWork) {
  for (const auto& [line, words] : {std::pair{"--cases small,laplas", "unknown case 'laplas'"},
                                    {"--cases small:0", "positive whole number"},
                                    {"--cases small:8x", "positive whole number"},
                                    {"--cases small:8 --size 9", "does not go with"},
                                    {"--cases small --problem laplace -n 8", "do not go with"},
                                    {"--size 8 -c 1 1 2", "-c"},
                                    {"--scale 0", "--scale"},
                                    {"--scale nan", "--scale"},
                                    {"--repeats 0", "--repeats"},
                                    {"--peers petsc", "unknown peer"},
                                    {"--peers amgx --device cpu", "cannot run amgx"},
                                    {"--variant double", "NAME=VALUE"},
                                    {"--variant precison=double", "precison"},
                                    {"--variant tol=1e-3", "cannot change tol"}}) {
    EXPECT_EQ(bench(line), 2) << line;
    expect_output(words);
    EXPECT_THAT(output, testing::Not(HasSubstr("total ms")));
  }
  EXPECT_EQ(bench("--cases small:8,laplace:100000"), 3);
  EXPECT_THAT(output, testing::Not(HasSubstr("total ms")));
  EXPECT_EQ(files_in_folder(), 0);
}

}  // namespace
}  // namespace cairn
