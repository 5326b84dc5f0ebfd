// Where the matrix comes from: --matrix, or --problem and its sizes.
#pragma once

#include "drivers/cli/problem_arguments.hpp"

namespace cairn {

class MatrixArguments {
 public:
  // This object must then stay where it is.
  void add_to(Command& command);
  // Empty for a generated problem.
  const std::string& path() const { return path_; }
  const ProblemArguments& problem() const { return problem_; }
  // The path, or the problem and its grid. Throws Error unless the arguments name one matrix.
  std::string describe(int ranks) const;
  // With b = 1. Refuses a matrix that cannot be solved in the memory there is. Collective.
  LinearSystem load(const Comm& world, const Options& options) const;

 private:
  bool from_file() const;

  std::string path_;
  ProblemArguments problem_;
};

}  // namespace cairn
