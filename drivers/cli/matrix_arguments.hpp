// Where the matrix comes from: --matrix, or --problem and its sizes, and what else is known of it.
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
  // Whether any of the arguments names a matrix or a file about it.
  bool names_a_matrix() const;
  // The path, or the problem and its grid. Throws Error unless the arguments name one matrix.
  std::string describe(int ranks) const;
  // With b = 1 and with hints, which the caller gives to its solver. Refuses a matrix that cannot be solved
  // in the memory there is. Collective.
  LinearSystem load(const Comm& world, const Options& options) const;
  // The hints of a generated problem that the caller assembles itself. Collective.
  Hints generated_hints(const Comm& world, const RowShare& share) const;

 private:
  bool from_file() const;

  std::string path_;
  std::string coordinates_;
  std::string near_null_space_;
  ProblemArguments problem_;
};

}  // namespace cairn
