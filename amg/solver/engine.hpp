// A solver's state: the system map, the multigrid over it, and room for b and x. Every call is collective and
// must be made inside Comm::collectively.
#pragma once

#include "amg/solver/memory_fit.hpp"
#include "amg/solver/multigrid.hpp"

namespace cairn {

class Engine {
 public:
  // Puts the caller's matrix in a space.
  using MatrixSource = std::function<DistMatrix(const Exec&)>;

  explicit Engine(Context& context) : context_(context), memory_(context) {}

  // `vectors_on` is where b and x are expected to be. With `reuse` it keeps what it can of the last setup.
  void setup(const Config& config, const MatrixSource& source, const Exec& vectors_on, bool reuse);
  SolveResult solve(const Config& config, Located<const double> b, Located<double> x, bool guess);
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
  void solve_once(const Config& config, Located<const double> b, Located<double> x, bool guess,
                  SolveResult& result);
  void solve_renumbered(const Config& config, Span<const double> b, Span<double> x, bool guess,
                        SolveResult& result);
  void precondition(Span<const double> r, Span<double> z);
  Index length_of_x() const;
  void judge(const Config& config, Span<const double> b, Span<double> x, bool guess, SolveResult& result);

  Context& context_;
  MemoryFit memory_;
  std::optional<SystemMap> map_;
  std::optional<Multigrid> multigrid_;
  Buffer<double> b_;
  Buffer<double> x_;
  Buffer<double> callers_vectors_;  // Stands for b and x where they are the caller's, to count them.
};

}  // namespace cairn
