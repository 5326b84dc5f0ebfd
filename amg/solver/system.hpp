// One solve's b and x, as the iterative methods see them.
#pragma once

#include "amg/solver/map/system_map.hpp"
#include "amg/solver/residual.hpp"

namespace cairn {

// A copy of x, shared by its copies. Null stands for zero.
using Snapshot = std::shared_ptr<const Buffer<double>>;

// With the map's conditioned matrix B = R A C, the methods solve (scale B) d = r for r = R (b - A x) / unit,
// with powers of two that keep every quantity near 1. The verdict is always on b - A x. All calls that do
// more than return a member are collective.
class System {
 public:
  // x has room for A's ghosts. Throws Error if b or a guess is not finite.
  System(const SystemMap& map, Span<const double> b, Span<double> x, bool guess, double tolerance);

  bool trivial() const { return unit_ == 0; }  // The b that the methods see is zero.
  // What the methods must reach. It is tighter than the caller's if part of b has been set aside.
  double tolerance() const { return tolerance_; }
  // The share of b's norm that lies in the null space.
  double null_share() const { return null_share_; }
  // Whether the methods see b without that part, although the verdict is to be on all of b.
  bool sets_part_aside() const { return sets_part_aside_; }

  const Vectors& vectors() const { return vectors_; }
  // A method adds step() d to this. It reaches the caller's x at the next residual.
  Span<double> x() { return map_.conditioning().scales_columns() ? correction_.span() : x_; }
  double step() const { return own_unit_ * map_.conditioning().properties().scale; }
  void x_changed() { x_is_zero_ = false; }

  // Writes r, in float or double. While x is known to be zero it gives only the plain norms.
  template <class T>
  Residual residual(Span<T> r);
  // The accurate residual of x as it stands, for the b of the methods or the caller's.
  Residual measure() { return measure(b_, unit_); }
  Residual measure_for_given_b() { return measure(given_b_, given_unit_); }

  // From now on the inner product divides each row by its size, and r is zero in the rows that are
  // met to rounding, whose noise would drown the others.
  void balance();
  bool balanced() const { return balanced_; }

  Snapshot snapshot() const;
  // Also leaves the balanced inner product.
  void restore(const Snapshot& snapshot);

 private:
  void project_b();
  void settle_x();
  template <class T>
  Residual unconditioned_residual(Span<T> r);
  Residual measure(Span<const double> b, double unit);

  const SystemMap& map_;
  Span<const double> given_b_;
  Span<const double> b_;
  Span<double> x_;
  Vectors vectors_;
  double tolerance_;
  double given_unit_;
  double unit_;
  double own_unit_;  // Of R b.
  double null_share_ = 0;
  bool sets_part_aside_ = false;
  bool x_is_zero_ = false;
  bool balanced_ = false;
  Summation summation_ = Summation::plain;
  Buffer<double> projected_b_;
  Buffer<double> weights_;
  Buffer<double> unscaled_;    // The residual before R, and ...
  Buffer<double> scaled_;      // ... after it.
  Buffer<double> correction_;  // What x still lacks, before C.
};

}  // namespace cairn
