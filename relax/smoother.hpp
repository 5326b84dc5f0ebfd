// What the cycle asks of a smoother, and the choice among them.
#pragma once

#include <optional>

#include "amg/dist/dist_matrix.hpp"
#include "amg/dist/dist_operator.hpp"

namespace cairn {

enum class Smoothing { l1_jacobi, jacobi, chebyshev, gauss_seidel, symmetric_gauss_seidel };

struct SmootherOptions {
  Smoothing method = Smoothing::l1_jacobi;
  double weight = 0;  // 0 to choose it from the matrix.
  int sweeps = 1;
  int chebyshev_degree = 2;

  // Whether a cycle with this smoother is symmetric when A is.
  bool symmetric() const { return method != Smoothing::gauss_seidel; }
};

// The approximation x and a second vector as long. A smoother may swap them.
template <class T>
struct Iterate {
  Span<T> x;
  Span<T> spare;
};

// This rank's share of b.x.
using SweepDot = Totals<double, 1>;

template <class T>
class Smoother {
 public:
  virtual ~Smoother() = default;
  // Improves x for A x = b. With `from_zero`, x is taken as zero and need not be initialised. It
  // neither allocates nor, where there is no halo, waits.
  virtual void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, bool from_zero) const = 0;
  // The same from a given x, returning the dot product if it comes at no extra cost.
  virtual std::optional<SweepDot> smooth_and_dot(const DistOperator& A, Span<const T> b,
                                                 Iterate<T>& iterate) const {
    smooth(A, b, iterate, false);
    return std::nullopt;
  }
  // Whether its launches can go into a CUDA graph.
  virtual bool recordable() const { return true; }
};

// Collective. `packed` is `A` times packed.local.scale, and is the matrix of the system smoothed.
template <class T>
std::unique_ptr<Smoother<T>> make_smoother(const DistMatrix& A, const DistOperator& packed,
                                           const SmootherOptions& options);

}  // namespace cairn
