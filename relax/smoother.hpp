// What the cycle asks of a smoother, and the choice among them.
#pragma once

#include <optional>

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/dist/dist_operator.hpp"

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

// What is known about a level besides its matrix. It outlasts updates, so a smoother for new values starts
// from what the last one left here.
struct LevelHints {
  int block_size = 1;  // Consecutive rows that belong to one node.
};

// Where in the cycle a smoother runs.
enum class Sweep {
  first,              // Before the correction, with x taken as zero. It need not be initialised.
  before_correction,  // The same from a given x.
  after_correction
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
  // Improves x for A x = b. It neither allocates nor, where there is no halo, waits.
  virtual void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep sweep) const = 0;
  // The same after the correction, returning the dot product if it comes at no extra cost.
  virtual std::optional<SweepDot> smooth_and_dot(const DistOperator& A, Span<const T> b,
                                                 Iterate<T>& iterate) const {
    smooth(A, b, iterate, Sweep::after_correction);
    return std::nullopt;
  }
  // Whether its launches can go into a CUDA graph.
  virtual bool recordable() const { return true; }
};

// Collective. `packed` is `A` times packed.local.scale, and is the matrix of the system smoothed.
template <class T>
std::unique_ptr<Smoother<T>> make_smoother(const DistMatrix& A, const DistOperator& packed,
                                           const SmootherOptions& options, LevelHints& hints);

}  // namespace cairn
