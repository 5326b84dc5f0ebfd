// One rank's share of the system, in the memory where it is solved.
#pragma once

#include "drivers/cli/matrix_arguments.hpp"
#include "drivers/common/trial.hpp"
#include "drivers/problems/assembly.hpp"

namespace cairn::rehearsal {

// Its times are on this rank's clock.
struct Run : Trial {
  std::size_t hash_of_x = 0;
};

inline constexpr int timed_runs = 5;

class RankSystem {
 public:
  // Collective. `gpu` is -1 for the host. A job of one rank ignores the grid of ranks that was asked for.
  RankSystem(const Comm& world, const MatrixArguments& matrix, const Options& options, int gpu);
  RankSystem(const Comm& world, const ProblemSpec& spec, int gpu);

  const Exec& exec() const { return *exec_; }
  Offset rows() const { return A_.share.rows; }
  // It works in this object's queue, and has been given its hints.
  Solver make_solver(MPI_Comm comm, const Options& options) const;
  // A setup and a solve by the rules of the benchmark.
  Run run(Solver& solver);
  void setup(Solver& solver) const { solver.setup(A_.matrix()); }

 private:
  explicit RankSystem(int gpu);
  void generate(const Comm& world, const ProblemSpec& spec);
  void make_vectors(const Comm& world);

  Ledger ledger_;
  std::unique_ptr<Exec> exec_;
  PlacedRows A_;
  Hints hints_;
  Buffer<double> b_;
  Buffer<double> x_;
};

}  // namespace cairn::rehearsal
