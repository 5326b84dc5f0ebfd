// Solves through the public interface, judged in exact arithmetic.
#pragma once

#include <gmock/gmock.h>

#include "cairn/cairn.hpp"
#include "tests/verdict/matrices.hpp"

namespace cairn::tests {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// |b - A x| / |b|. Each row's sum is exact until it is rounded once.
double exact_residual(const Rows& A, const Vector& b, const Vector& x);
double largest(const Vector& x);
double mean(const Vector& x, std::size_t first, std::size_t last);

struct Outcome : SolveResult {
  Vector x;  // Whole.
  double exact = 0;
};

// A solver that takes whole matrices and vectors. The ranks' shares are uneven.
class WholeSolver {
 public:
  WholeSolver(const Comm& comm, const Options& options) : solver(comm.handle(), options), comm_(comm) {}

  WholeSolver& setup(const Rows& A) { return give(A, &Solver::setup); }
  WholeSolver& update(const Rows& A) { return give(A, &Solver::update); }
  // `vectors` are whole, and this rank's part of each goes to `set`.
  void declare(void (Solver::*set)(const DenseMatrix&), const std::vector<Vector>& vectors);
  // An empty guess is none.
  Outcome solve(const Vector& b, const Vector& guess = {});
  // No guesses, or one for each b.
  std::vector<Outcome> solve_many(const std::vector<Vector>& b, const std::vector<Vector>& guesses = {});
  Vector apply(const Vector& r);

  Solver solver;

 private:
  WholeSolver& give(const Rows& A, void (Solver::*call)(const Matrix&));
  Range<std::size_t> share(std::size_t rows) const;

  const Comm& comm_;
  Rows A_;
};

class Verdicts : public OnEachBackend {
 protected:
  // The back end as the option `device`, and "name=value" words.
  Options options(const std::string& words = "") const;
  WholeSolver solver(const std::string& words = "") const { return {comm, options(words)}; }
  Outcome solve(const Rows& A, const Vector& b, const std::string& words = "") const {
    return solver(words).setup(A).solve(b);
  }
  // The emulated device is slow.
  bool emulated() const { return GetParam() == Backend::checking; }
  int size(int usual, int small) const { return emulated() ? small : usual; }
};

}  // namespace cairn::tests
