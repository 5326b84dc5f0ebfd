// Runs `cairn` in this process, and checks its files with a reader of the tests' own.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/io/scratch.hpp"

namespace cairn {

using Words = std::vector<std::string>;
using Values = std::vector<double>;

// The same on every rank.
struct Outcome {
  int status = 0;
  std::string out;  // What all ranks printed, in rank order.
  std::string err;
};

// A plain Matrix Market file, as triples or, in array form, as values alone.
struct PlainFile {
  explicit PlainFile(const std::string& path);
  Values times(const Values& x) const;

  int rows = 0;
  int columns = 0;
  std::vector<std::pair<int, int>> positions;
  Values values;
};

std::string array_text(const Values& values, int columns = 1);
// sin(1), sin(2), ...
Values sines(int count);
double relative_residual(const PlainFile& A, const Values& x, const Values& b);
// Relative to the largest entry of `expected`. Infinite if the sizes differ or there is a NaN.
double largest_error(const Values& x, const Values& expected);

class ProgramTest : public ScratchTest {
 protected:
  Outcome cairn(const Words& arguments) const;
  // One line on stderr, which holds all of `names`.
  static void expect_refusal(const Outcome& outcome, int status, const Words& names);

 private:
  std::string from_all_ranks(const std::string& text) const;
};

// The parameter is the device.
class SolveTest : public ProgramTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
  // `cairn solve` on the device, with --out and --json. Earlier results are removed first.
  Outcome solve(Words arguments) const;
  Values solution() const { return PlainFile(path("x.mtx")).values; }
  nlohmann::json report() const;
};

}  // namespace cairn
