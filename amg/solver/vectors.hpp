// Operations on fp64 vectors, as the Krylov methods need them.
#pragma once

#include <vector>

#include "linalg/dist/dist_matrix.hpp"

namespace cairn {

// Vectors of `rows` owned values, with an inner product that may weight them.
struct Vectors {
  const Exec& exec;
  const Comm& comm;
  Index rows;
  Span<const double> weights;  // Multiply each value; empty for none.

  // x . y for each y, over all ranks, in one reduction.
  std::vector<double> dots(Span<const double> x, const std::vector<Span<const double>>& ys) const;
  double norm(Span<const double> x) const;
  // x = keep x + sum_k c_k y_k. With keep = 0, x need not be initialised.
  void combine(Span<double> x, double keep, const std::vector<double>& c,
               const std::vector<Span<const double>>& ys) const;
  // x = 1 / (scale x).
  void invert(Span<double> x, double scale) const;
  // The largest magnitude over all ranks; infinite if a value is not finite.
  double largest(Span<const double> x) const;

  // to = factor from, times `factors` if there are any. Both types are float or double.
  template <class From, class To>
  void convert(Span<const From> from, double factor, Span<To> to, Span<const double> factors = {}) const;
};

inline Vectors vectors_of(const DistMatrix& A) { return {A.exec(), A.comm(), A.rows()}; }

}  // namespace cairn
