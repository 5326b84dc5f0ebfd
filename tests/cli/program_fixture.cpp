#include "tests/cli/program_fixture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "cairn/cairn.hpp"
#include "drivers/cairn/commands.hpp"
#include "drivers/common/program.hpp"

namespace cairn {

PlainFile::PlainFile(const std::string& path) {
  std::ifstream file(path);
  std::string banner;
  std::string line;
  std::getline(file, banner);
  while (std::getline(file, line) && line.starts_with('%')) continue;
  std::istringstream(line) >> rows >> columns;
  const bool array = banner.find("array") != std::string::npos;
  const bool symmetric = banner.find("symmetric") != std::string::npos;
  int i = 0;
  int j = 0;
  for (double value = 0; array ? file >> value : file >> i >> j >> value;) {
    if (array) {
      i = static_cast<int>(values.size()) % rows + 1;
      j = static_cast<int>(values.size()) / rows + 1;
    }
    positions.emplace_back(i - 1, j - 1);
    if (symmetric && i != j) positions.emplace_back(j - 1, i - 1);
    values.resize(positions.size(), value);
  }
}

Values PlainFile::times(const Values& x) const {
  Values y(rows);
  for (std::size_t k = 0; k < values.size(); ++k)
    y.at(positions[k].first) += values[k] * x.at(positions[k].second);
  return y;
}

std::string array_text(const Values& values, int columns) {
  return fmt::format("%%MatrixMarket matrix array real general\n{} {}\n{}\n", values.size() / columns,
                     columns, fmt::join(values, "\n"));
}

Values sines(int count) {
  Values s(count);
  for (int i = 0; i < count; ++i) s[i] = std::sin(i + 1.0);
  return s;
}

double relative_residual(const PlainFile& A, const Values& x, const Values& b) {
  const Values y = A.times(x);
  double residual = 0;
  double size = 0;
  for (int i = 0; i < A.rows; ++i) {
    residual = std::hypot(residual, b.at(i) - y[i]);
    size = std::hypot(size, b[i]);
  }
  return residual / size;
}

double largest_error(const Values& x, const Values& expected) {
  if (x.size() != expected.size()) return INFINITY;
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isnan(x[i])) return INFINITY;
    error = std::max(error, std::abs(x[i] - expected[i]));
    size = std::max(size, std::abs(expected[i]));
  }
  return error / size;
}

std::string ProgramTest::from_all_ranks(const std::string& text) const {
  std::string all = fmt::format("{}", fmt::join(world.gather_text(text), ""));
  all.resize(world.max(std::ssize(all)));
  MPI_Bcast(all.data(), static_cast<int>(all.size()), MPI_CHAR, 0, world.handle());
  return all;
}

Outcome ProgramTest::cairn(const Words& arguments) const {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const int status = run_guarded(world, "cairn", arguments, run_cairn);
  const std::string err = testing::internal::GetCapturedStderr();
  const std::string out = testing::internal::GetCapturedStdout();
  return {status, from_all_ranks(out), from_all_ranks(err)};
}

void ProgramTest::expect_refusal(const Outcome& outcome, int status, const Words& names) {
  EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
  EXPECT_TRUE(outcome.err.starts_with("cairn: error: ")) << outcome.err;
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  EXPECT_TRUE(mentions(outcome.err, names));
}

void SolveTest::SetUp() {
  if (GetParam() == "gpu" && !gpu_available()) GTEST_SKIP() << "no GPU";
}

Outcome SolveTest::solve(Words arguments) const {
  on_rank_0([&] {
    std::filesystem::remove(path("x.mtx"));
    std::filesystem::remove(path("report.json"));
  });
  arguments.insert(arguments.begin(),
                   {"solve", "--device", GetParam(), "--out", path("x.mtx"), "--json", path("report.json")});
  return cairn(arguments);
}

nlohmann::json SolveTest::report() const { return nlohmann::json::parse(contents(path("report.json"))); }

}  // namespace cairn
