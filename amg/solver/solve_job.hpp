// One right-hand side on its way from the caller's arrays through a solve and back. Every call is collective.
#pragma once

#include <deque>
#include <optional>

#include "amg/solver/recovery.hpp"

namespace cairn {

// A right-hand side and its solution.
struct Column {
  Located<const double> b;
  Located<double> x;
};

// For b and x where the solver cannot work in the caller's arrays. It grows as needed.
struct VectorRoom {
  Buffer<double> b;
  Buffer<double> x;
};

// Of x in the caller's numbering. It needs room for the ghosts if the solver works in it.
Index length_of_x(const SystemMap& map);

class SolveJob {
 public:
  // Brings b, and x if it is a guess, to where the solver runs. All must outlive it.
  SolveJob(Context& context, const SystemMap& map, const Column& column, bool guess, VectorRoom& room,
           SolveResult& result);
  SolveJob(const SolveJob&) = delete;
  SolveJob& operator=(const SolveJob&) = delete;

  void begin(Multigrid& multigrid, const Config& config);
  // Makes the first attempt of up to batch_width jobs that have begun.
  static void iterate_in_batch(std::deque<SolveJob>& jobs, BatchKrylov& method);
  // Iterates unless a batch has converged, and fills in the result but for its times.
  void finish(const Multigrid& multigrid, const Config& config);
  void hand_back() const { map_.hand_back(x_, callers_x_); }

 private:
  void judge_for_given_b(Ending& ending, const Config& config);

  Context& context_;
  const SystemMap& map_;
  Located<double> callers_x_;
  bool guess_;
  SolveResult& result_;
  Span<const double> b_;
  Span<double> x_;
  VectorRoom renumbered_;
  std::optional<System> system_;
  std::optional<Recovery> recovery_;
  std::optional<Ending> converged_;
};

}  // namespace cairn
