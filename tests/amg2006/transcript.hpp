// Running a benchmark program inside the test's own process, and reading what it wrote.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/common/program.hpp"

namespace cairn::transcript {

const Comm& world();
std::vector<std::string> split(const std::string& text, char separator);
std::string contents(const std::filesystem::path& path);
// The folder of AMG2006's input and reference results; empty if it is absent.
std::filesystem::path reference_folder();

// What rank 0 printed, on every rank.
struct Transcript {
  int status = 0;
  std::string out;
  std::string err;

  // The number after the n-th `label` in `out`, or NaN.
  double number(const std::string& label, int n = 0) const;
  // The lines of `out` that are not blank, with each real number replaced by '#'.
  std::vector<std::string> shape() const;
};

// Collective. `arguments` are separated by blanks.
Transcript run(const Program& program, const std::string& arguments);

// All ranks work in one new, empty directory while this lives.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

 private:
  std::filesystem::path outer_;
  std::filesystem::path path_;
};

}  // namespace cairn::transcript
