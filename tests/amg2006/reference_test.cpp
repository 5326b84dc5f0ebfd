// amg2006 against runs of the original. Each rank count checks the runs that were made on it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "drivers/amg2006/amg2006.hpp"
#include "drivers/amg2006/workload.hpp"
#include "tests/amg2006/transcript.hpp"

namespace cairn::amg2006 {
namespace {

using transcript::contents;
using transcript::split;
using transcript::world;

using Record = std::map<std::string, std::string>;

class Reference : public testing::Test {
 protected:
  void SetUp() override {
    if (folder.empty()) GTEST_SKIP() << "CAIRN_SHARED_DIR has no folder amg2006";
    if (world().rank() == 0) std::filesystem::copy(folder / "sstruct.in.AMG.FD", ".");
    world().checkpoint();
  }

  std::vector<Record> records() const {
    const std::vector<std::string> lines = split(contents(folder / "reference.csv"), '\n');
    const std::vector<std::string> names = split(lines.at(0), ',');
    std::vector<Record> mine;
    for (const std::string& line : lines) {
      const std::vector<std::string> fields = split(line, ',');
      if (fields.at(0) != std::to_string(world().size())) continue;
      Record& record = mine.emplace_back();
      for (std::size_t k = 0; k < names.size(); ++k) record[names[k]] = fields.at(k);
    }
    EXPECT_FALSE(mine.empty());
    return mine;
  }

  const std::filesystem::path folder = transcript::reference_folder();
  const transcript::Scratch scratch;
};

double sum_of_powers(const Array<double>& values, int power) {
  long double sum = 0;
  for (const double value : values) sum += power == 1 ? value : value * value;
  return world().sum(static_cast<double>(sum));
}

TEST_F(Reference, SystemsHaveTheSameFingerprints) {
  for (const Record& record : records()) {
    SCOPED_TRACE(record.at("arguments"));
    const auto [A, b, hints] =
        make_workload(world(), parse_settings(split(record.at("arguments"), ' ')))->build({});
    EXPECT_EQ(world().sum(A.rows()), std::stoll(record.at("rows")));
    EXPECT_EQ(world().sum(A.entries()), std::stoll(record.at("nonzeros")));
    EXPECT_NEAR(sum_of_powers(A.values, 1) / std::stod(record.at("entry_sum")), 1, 1e-9);
    EXPECT_NEAR(std::sqrt(sum_of_powers(A.values, 2)) / std::stod(record.at("frobenius")), 1, 1e-9);
    EXPECT_NEAR(std::sqrt(sum_of_powers(b, 2)) / std::stod(record.at("b_norm")), 1, 1e-9);
  }
}

TEST_F(Reference, IterationsAndComplexitiesAreClose) {
  for (const Record& record : records()) {
    SCOPED_TRACE(record.at("arguments"));
    const auto ours = transcript::run(run, record.at("arguments") + " -json run.json");
    const transcript::Transcript json{.out = contents("run.json")};
    const double iterations = std::stod(record.at("iterations"));
    const double complexity = json.number("\"operator_complexity\":");
    EXPECT_LE(ours.number("Iterations ="), std::max(iterations + 2, 1.15 * iterations));
    EXPECT_EQ(ours.status, iterations < 100 ? 0 : 1) << ours.err;
    if (!record.at("levels").empty()) {
      EXPECT_NEAR(complexity / std::stod(record.at("operator_complexity")), 1, 0.15);
    }
    if (world().rank() != 0) continue;
    fmt::print("{:62} iterations {:3} ({:3})  complexity {:.6f} ({})\n", record.at("arguments"),
               ours.number("Iterations ="), iterations, complexity, record.at("operator_complexity"));
  }
}

// Lines with all but their last word the same must end in the same number, to within `tolerance`.
void expect_same_lines(const std::string& ours, const std::string& theirs, double tolerance) {
  const auto numbers = [](const std::string& text) {
    std::multimap<std::string, double> lines;
    for (const std::string& line : split(text, '\n')) {
      const std::size_t cut = line.find('.') == std::string::npos ? line.size() : line.rfind(' ');
      lines.emplace(line.substr(0, cut), std::strtod(line.c_str() + cut, nullptr));
    }
    return std::vector<std::pair<std::string, double>>(lines.begin(), lines.end());
  };
  const auto actual = numbers(ours);
  const auto expected = numbers(theirs);
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t k = 0; k < actual.size(); ++k) {
    ASSERT_EQ(actual[k].first, expected[k].first);
    ASSERT_NEAR(actual[k].second, expected[k].second, tolerance) << actual[k].first;
  }
}

TEST_F(Reference, PrintedSystemsEqualTheSamples) {
  if (world().size() > 2) GTEST_SKIP() << "the samples are of one rank and of two";
  const bool cube = world().size() == 2;
  ASSERT_EQ(transcript::run(run, cube ? "-laplace -n 3 3 3 -printsystem" : "-printsystem").status, 0);
  int files = 0;
  for (const auto& sample : std::filesystem::directory_iterator(
           folder / "printsystem" / (cube ? "laplace-2ranks" : "default-1rank"))) {
    const std::string name = sample.path().filename();
    SCOPED_TRACE(name);
    const double tolerance = name.starts_with("sstruct.out.x.")   ? 1e-4
                             : name.starts_with("sstruct.out.b.") ? 1e-12
                                                                  : 0;
    expect_same_lines(contents(name), contents(sample), tolerance);
    if (cube) {
      EXPECT_EQ(contents(name), contents(sample));
    }
    ++files;
  }
  EXPECT_EQ(files, cube ? 6 : 34);
}

TEST_F(Reference, OutputHasTheLinesOfTheSample) {
  if (world().size() > 1) GTEST_SKIP() << "the sample is of one rank";
  const transcript::Transcript theirs{.out = contents(folder / "stdout-sample.txt")};
  const auto ours = transcript::run(run, "-r 6 6 6 -printstats");
  // Coarser levels depend on how ties are broken.
  const auto fixed_lines = [](const transcript::Transcript& output) {
    std::vector<std::string> lines = output.shape();
    std::erase_if(lines, [](const std::string& line) {
      return (line[1] >= '1' && line[1] <= '9') || line.starts_with(" Num levels") ||
             line.starts_with("Iterations =");
    });
    return lines;
  };
  EXPECT_THAT(fixed_lines(ours), testing::ElementsAreArray(fixed_lines(theirs)));
  EXPECT_THAT(ours.out,
              testing::HasSubstr(" 0 110592 x 55296   1   6   1.667e-01 9.912e-01 3.333e-01 1.000e+00\n"));
}

}  // namespace
}  // namespace cairn::amg2006
