// Command lines in the style of LLNL's benchmarks: one dash, then a fixed number of values.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/problems/grid.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn::compat {

// The words after a flag. The readers throw Error; parse_flags adds the flag's name.
class Values {
 public:
  explicit Values(std::span<const std::string> words) : words_(words) {}

  const std::string& text(int k = 0) const { return words_[k]; }
  int integer(int least, int most, int k = 0) const;
  double real(int k = 0) const;
  Triple sizes() const;

 private:
  std::span<const std::string> words_;
};

struct Flag {
  std::string name;    // With its dash.
  std::string values;  // One word for each value, as shown by -help.
  std::string help;
  std::function<void(const Values&)> take;
};

// Calls each flag's `take` in the order given, and returns the words that belong to no flag.
std::vector<std::string> parse_flags(const std::vector<Flag>& flags, const std::vector<std::string>& words);

bool asks_for_help(const std::vector<std::string>& words);
// Prints the usage, and returns the status with which the originals end after it.
int show_help(const Comm& world, std::string_view program, const std::vector<Flag>& flags);

// What Cairn adds to both programs.
struct Additions {
  std::vector<std::pair<std::string, std::string>> options;  // In order; they win over the program's own.
  std::string json;

  // This object must then stay where it is.
  void add_to(std::vector<Flag>& flags);
};

}  // namespace cairn::compat
