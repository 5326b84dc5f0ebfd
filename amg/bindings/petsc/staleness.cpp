#include "staleness.hpp"

#include <algorithm>

namespace cairn::petsc {
namespace {

// Coefficients that change by factors from c to K c can make the condition number K times as large, and so
// the iterations sqrt(K) times as many. Three times as many cost more than a setup.
constexpr double widest_drift = 9;
// A setup costs about half a solve more than an update does. The slack covers the rounding of short solves.
constexpr double slowdown = 1.5;
constexpr int slack_iterations = 3;
// Assumed where no solve was seen. AMG that suits its matrix at least halves the residual per iteration.
constexpr double usual_iterations_per_digit = 3.3;

Owned<Vec> diagonal_of(Mat A) {
  Vec diagonal = nullptr;
  check(MatCreateVecs(A, nullptr, &diagonal));
  Owned<Vec> owned(diagonal);
  check(MatGetDiagonal(A, diagonal));
  return owned;
}

}  // namespace

void Staleness::start_over(Mat A) {
  diagonal_ = diagonal_of(A);
  iterations_per_digit_ = 0;
  slowed_ = false;
}

bool Staleness::has_drifted(Mat A) const {
  const Owned<Vec> factors = diagonal_of(A);
  PetscReal least = 0;
  PetscReal most = 0;
  check(VecPointwiseDivide(factors.get(), factors.get(), diagonal_.get()));
  check(VecAbs(factors.get()));
  check(VecMin(factors.get(), nullptr, &least));
  check(VecMax(factors.get(), nullptr, &most));
  return most > widest_drift * least;
}

void Staleness::record_solve(bool reused, int iterations, double digits_gained) {
  if (reused) {
    const double pace = iterations_per_digit_ > 0 ? iterations_per_digit_ : usual_iterations_per_digit;
    slowed_ = iterations > slowdown * pace * std::max(digits_gained, 0.0) + slack_iterations;
  } else if (digits_gained >= 1) {
    iterations_per_digit_ = std::max(iterations_per_digit_, iterations / digits_gained);
  }
}

}  // namespace cairn::petsc
