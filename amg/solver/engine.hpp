// A solver's state: the system map, the multigrid over it, and room for b and x. Every call is collective and
// must be made inside Comm::collectively.
#pragma once

#include "amg/solver/memory_fit.hpp"
#include "amg/solver/solve_job.hpp"

namespace cairn {

class Engine {
 public:
  // Puts the caller's matrix in a space.
  using MatrixSource = std::function<DistMatrix(const Exec&)>;

  explicit Engine(Context& context) : context_(context), memory_(context) {}

  // `vectors_on` is where b and x are expected to be. With `reuse` it keeps what it can of the last setup.
  void setup(const Config& config, const MatrixSource& source, const Exec& vectors_on, bool reuse);
  std::vector<SolveResult> solve(const Config& config, std::span<const Column> columns, bool guess);
  void apply(Located<const double> r, Located<double> z);

  bool ready() const { return multigrid_ && multigrid_->ready(); }
  Index rows() const { return map_->callers_rows(); }
  const Properties& properties() const { return map_->properties(); }
  const std::vector<LevelStatistics>& levels() const { return multigrid_->levels(); }
  std::vector<std::string> notes() const;
  bool reused() const { return multigrid_->reused(); }

  Declarations declared;  // For the next setup.

 private:
  void clear();
  void hold_vectors(const Exec& vectors_on);
  void solve_in_batches(const Config& config, std::span<const Column> columns, bool guess,
                        std::span<SolveResult> results);
  void solve_alone(const Config& config, const Column& column, bool guess, SolveResult& result);
  void solve_once(const Config& config, std::span<const Column> columns, bool guess, BatchKrylov* batch,
                  std::span<SolveResult> results);
  void precondition(Span<const double> r, Span<double> z);

  Context& context_;
  MemoryFit memory_;
  std::optional<SystemMap> map_;
  std::optional<Multigrid> multigrid_;
  VectorRoom room_;
  Buffer<double> callers_vectors_;  // Stands for b and x where they are the caller's, to count them.
};

}  // namespace cairn
