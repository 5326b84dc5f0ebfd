// A Cairn solver that follows a PETSc matrix as it changes.
#pragma once

#include <optional>

#include "arrays.hpp"
#include "options.hpp"
#include "staleness.hpp"

namespace cairn::petsc {

struct Tolerances {
  double relative;
  int iterations;
};

// Every call is collective.
class Multigrid {
 public:
  // `options` override what the matrix says of itself, and the tolerances of a solve.
  Multigrid(MPI_Comm comm, OptionValues options);

  // `A` brings its block size and null spaces. Where it has no such space, that of `fallback` is taken.
  void build(Mat A, Mat fallback, const HostColumns& coordinates);
  // For new values on the same pattern. Builds anew if the hierarchy is stale.
  void update(Mat A);
  // Builds anew if the last solve was slow.
  void freshen(Mat A);
  void record_solve(int iterations, double digits_gained) {
    staleness_.record_solve(reused_, iterations, digits_gained);
  }

  void apply(Vec r, Vec z);
  SolveResult solve(Vec b, Vec x, Guess guess, const Tolerances& tolerances);

  const OptionValues& options() const { return options_; }
  Statistics statistics() const { return solver_.statistics(); }
  int builds() const { return builds_; }
  int updates() const { return updates_; }

 private:
  void set_unless_given(const char* name, const std::string& value);
  void rebuild(Mat A);
  void note_build(Mat A);

  OptionValues options_;
  int threads_;
  Solver solver_;
  Reach reach_;
  Staleness staleness_;
  bool reused_ = false;
  int builds_ = 0;
  int updates_ = 0;
};

}  // namespace cairn::petsc
