// A, b and x of `cairn solve`, read or generated.
#pragma once

#include "drivers/cli/matrix_arguments.hpp"
#include "drivers/cli/workplace.hpp"
#include "drivers/io/read.hpp"

namespace cairn {

struct InputArguments {
  MatrixArguments matrix;
  std::string rhs;
  std::string guess;
  std::string out;
  bool benchmark = false;
};

// A generated matrix is made where it will be solved, and so are b and x unless a file gives either.
// All calls are collective.
class SolveInputs {
 public:
  SolveInputs(const Comm& world, const InputArguments& given, const Options& options);

  // A view that a solver may borrow.
  Matrix matrix() const { return place_ ? generated_.matrix() : stored_.matrix(/*borrow=*/true); }
  RowShare share() const { return place_ ? generated_.share : stored_.share(); }
  const Hints& hints() const { return hints_; }
  // What was taken from the matrix's file unasked, and what was left there.
  const std::vector<std::string>& notes() const { return notes_; }

  // Solves for each right-hand side from its guess.
  std::vector<SolveResult> solve(Solver& solver);
  // Solves for the first few from zero, and keeps the guesses.
  void warm_up(Solver& solver);
  // The solutions, on the host.
  const Vectors& solutions();

 private:
  void generate(const InputArguments& given, const Options& options);
  void load_vectors(const InputArguments& given);
  std::vector<SolveResult> solve_into(Solver& solver, Vectors& x, Guess guess) const;

  const Comm& world_;
  std::optional<Workplace> place_;  // Of a generated matrix.
  PlacedRows generated_;
  LocalRows stored_;
  Hints hints_;
  std::vector<std::string> notes_;
  Guess guess_;
  bool placed_vectors_ = false;
  Buffer<double> placed_b_;
  Buffer<double> placed_x_;
  Vectors b_;
  Vectors x_;
};

}  // namespace cairn
