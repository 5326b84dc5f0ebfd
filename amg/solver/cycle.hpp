// The multigrid cycle, on vectors of type T, for the matrix times its properties' scale.
#pragma once

#include "amg/solver/coarse_solver.hpp"
#include "amg/solver/hierarchy.hpp"

namespace cairn {

template <class T>
class Cycle {
 public:
  // Collective. Packs the matrices, freeing each as it goes. If the plan suits PCG in fp32,
  // matrix() can also be applied to full fp32 precision.
  Cycle(Context& context, const Plan& plan, Hierarchy hierarchy);
  // The same cycle for vectors of another type. It shares the matrices. Not collective.
  template <class Narrow>
  explicit Cycle(const Cycle<Narrow>& narrow);
  Cycle(const Cycle&) = delete;
  Cycle& operator=(const Cycle&) = delete;

  const DistOperator& matrix() const { return *levels_.front().A; }
  const std::vector<LevelStatistics>& levels() const { return statistics_; }
  // Null if the last level is only smoothed, and on the ranks that take no part in it.
  CoarseSolver* direct() const { return levels_.back().direct.get(); }

  struct Result {
    Span<T> z;              // As long as matrix().columns(), and the caller's to use until the next cycle.
    bool finished = false;  // Whether the smoother has done what Finish asked.
  };
  // Whether the host takes no part in a cycle, so that it can go into a graph.
  bool recordable() const { return first_recordable() == 0; }
  // Whether this rank can make a Cycle<Batch> from it.
  bool takes_batches() const;
  // What the kernel that forms r can do of the next cycle. It may be empty.
  FirstStep<T> first_step() { return first_step(levels_.front()); }
  // One cycle from zero, and the same after the caller has taken first_step().
  Result apply(Span<const T> r) { return run(r, Sweep::first, {}); }
  Result resume(Span<const T> r, const Finish& finish) {
    return run(r, first_step().x.empty() ? Sweep::first : Sweep::rest_of_first, finish);
  }

 private:
  template <class>
  friend class Cycle;

  // A level with neither a smoother nor a direct solver is one that this rank takes no part in.
  struct Level {
    std::shared_ptr<const DistOperator> A;
    std::shared_ptr<const Link> link;  // Null on the last level.
    std::unique_ptr<Smoother<T>> smoother;
    std::shared_ptr<CoarseSolver> direct;
    double weight = 1;           // Of the correction.
    Sweep first = Sweep::first;  // rest_of_first if the restriction to it takes the first step.
    Buffer<T> b;
    Buffer<T> x;
    Buffer<T> spare;
    Buffer<T> crossing;  // The next level's vector on this side, if that level is in another place.
  };

  Level make_level(const Plan& plan, const Hierarchy& hierarchy, int depth);
  static FirstStep<T> first_step(Level& level) {
    return level.smoother ? level.smoother->first_step(level.x.span()) : FirstStep<T>();
  }
  void make_vectors();
  int first_recordable() const;
  void plan_tail();
  void record_tail();
  Result run(Span<const T> r, Sweep first, const Finish& finish);
  bool visit(int depth, CycleShape shape, Span<const T> b, Iterate<T>& iterate, Sweep first,
             const Finish& finish = {});
  void correct(int depth, CycleShape shape, Span<const T> b, Iterate<T>& iterate);
  Span<T> solve_coarse(int depth, CycleShape shape);
  Span<T> visit_coarse(int depth, CycleShape shape);

  Context& context_;
  CycleShape shape_;
  bool one_sweep_only_;
  std::vector<Level> levels_;
  std::vector<LevelStatistics> statistics_;
  // The levels from `tail_depth_` on need nothing of the host, and run as a recorded graph.
  int tail_depth_ = -1;
  Exec::Replay tail_;
  Span<T> tail_result_;
};

}  // namespace cairn
