// The system being solved, and its true residual.
#pragma once

#include "amg/solver/survey.hpp"
#include "amg/solver/vectors.hpp"
#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// Norms of the residual and of b, as they are and with each row divided by its size.
struct Residual {
  double norm = 0;
  double b_norm = 0;
  double balanced_norm = 0;
  double balanced_b_norm = 0;
  double rounding = 0;  // The size of the rounding errors in `norm`.
};

// The methods solve (scale A) d = r for r = (b - A x) / unit, with powers of two that keep every
// quantity near 1, and add d to x.
class System {
 public:
  // Collective. x has room for A's ghosts. Throws Error if b or a guess is not finite.
  System(const DistMatrix& A, const Properties& properties, Span<const double> b, Span<double> x, bool guess);

  bool trivial() const { return unit_ == 0; }  // b is zero.
  const Vectors& vectors() const { return vectors_; }
  Span<double> x() const { return x_; }
  // x += step() d.
  double step() const { return unit_ * scale_; }
  void forget_x();

  // Writes r, in float or double. While x is known to be zero it gives only the plain norms.
  template <class T>
  Residual residual(Span<T> r);
  void x_changed() { x_is_zero_ = false; }

  // From now on the inner product divides each row by its size, and r is zero in the rows that are
  // met to rounding, whose noise would drown the others.
  void balance();
  bool balanced() const { return balanced_; }

 private:
  DistMatrix A_;
  Span<const double> b_;
  Span<double> x_;
  Vectors vectors_;
  double scale_;
  double unit_;
  bool x_is_zero_ = false;
  bool balanced_ = false;
  Buffer<double> weights_;
};

}  // namespace cairn
