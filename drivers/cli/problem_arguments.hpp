// --problem and the arguments that size it.
#pragma once

#include "drivers/cli/command_line.hpp"
#include "drivers/problems/problems.hpp"

namespace cairn {

class ProblemArguments {
 public:
  ProblemArguments() = default;
  // As if --problem and -n had been given.
  ProblemArguments(std::string name, std::int64_t side) : name_(std::move(name)), per_rank_{side} {}

  // Offers the problems of these names. This object must then stay where it is.
  void add_to(Command& command, std::vector<std::string> names = problem_names());
  // Whether any of the arguments was given.
  bool given() const;
  // Throws Error if they are incomplete or at odds.
  ProblemSpec spec() const;
  // For a command that may choose the problems itself: whether --problem was given, and if not, the
  // grid that the sizes give to a problem.
  bool named() const { return !name_.empty(); }
  GridSpec grid_for(Problem problem) const;

 private:
  std::vector<std::string> offered_;
  std::string name_;
  std::vector<std::int64_t> per_rank_;
  std::vector<std::int64_t> global_;
  std::vector<std::int64_t> ranks_;
  std::vector<double> coefficients_;
};

// Such as "laplace, 64 x 64 x 128 points on 1 x 1 x 2 ranks".
std::string describe(const ProblemSpec& spec, int ranks);

}  // namespace cairn
