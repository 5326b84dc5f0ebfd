// Where the matrix comes from: --matrix, or --problem and its sizes, and what else is known of it.
#pragma once

#include "drivers/cli/problem_arguments.hpp"
#include "drivers/io/read.hpp"

namespace cairn {

// The option block-size, or 0 if it is left to the solver.
int given_block_size(const Options& options);

class MatrixArguments {
 public:
  MatrixArguments() = default;
  explicit MatrixArguments(ProblemArguments problem) : problem_(std::move(problem)) {}

  // This object must then stay where it is. The second leaves out --coordinates and --near-null-space.
  void add_to(Command& command);
  void add_without_hints_to(Command& command);
  // Empty for a generated problem.
  const std::string& path() const { return path_; }
  const ProblemArguments& problem() const { return problem_; }
  // Whether any of the arguments names a matrix or a file about it.
  bool names_a_matrix() const;
  // The path, or the problem and its grid. Throws Error unless the arguments name one matrix.
  std::string describe(int ranks) const;
  // With hints, which the caller gives to its solver. b is the first that the file holds, or else 1. Refuses
  // a matrix that cannot be solved in the memory there is. Collective.
  LinearSystem load(const Comm& world, const Options& options) const;
  // The same for a matrix from a file, with all of the file's right-hand sides or with none.
  LoadedSystem read(const Comm& world, const Options& options, bool with_rhs) const;
  // Empty without --near-null-space. Collective.
  DenseRows near_null_space(const Comm& world, const RowShare& share) const;

 private:
  bool from_file() const;

  std::string path_;
  std::string coordinates_;
  std::string near_null_space_;
  ProblemArguments problem_;
};

}  // namespace cairn
