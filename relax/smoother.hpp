// What the cycle asks of a smoother, and the choice among them.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/dist/dist_operator.hpp"
#include "relax/lines.hpp"
#include "relax/point_steps.hpp"

namespace cairn {

enum class Smoothing {
  automatic,  // Only in a configuration: the policy chooses one of the others for each level.
  l1_jacobi,
  jacobi,
  chebyshev,
  gauss_seidel,
  symmetric_gauss_seidel,
  line
};

struct SmootherOptions {
  Smoothing method = Smoothing::l1_jacobi;
  double weight = 0;  // 0 to choose it from the matrix.
  int sweeps = 1;
  int chebyshev_degree = 2;
  bool symmetric_matrix = true;    // Otherwise its eigenvalues need not be real.
  double damping = 1;              // Of l1-Jacobi's automatic weight: see WeightRule::damped.
  double line_contrast = 1;        // A line follows couplings that are at least this many times the others.
  int subdomain_rows = INT32_MAX;  // The most that a device's Gauss-Seidel sweeps in turn.

  // Whether a cycle with this smoother is symmetric when A is.
  bool symmetric() const { return method != Smoothing::gauss_seidel; }
};

struct NodeHints;

// What is known about a level besides its matrix. It outlasts updates, so a smoother for new values starts
// from what the last one left here.
struct LevelHints {
  int block_size = 1;                // Consecutive rows that belong to one node.
  std::shared_ptr<NodeHints> nodes;  // Null unless the level was coarsened by aggregation.
  Buffer<LineLinks> links;           // Those that coarsening has found, until a line smoother takes them.
};

// Where in the cycle a smoother runs.
enum class Sweep {
  first,              // Before the correction, with x taken as zero. It need not be initialised.
  rest_of_first,      // The same after the caller has taken the smoother's first_step.
  before_correction,  // From a given x.
  after_correction
};

// The approximation x and a second vector as long. A smoother may swap them.
template <class T>
struct Iterate {
  Span<T> x;
  Span<T> spare;
  Ghosts ghosts = Ghosts::stale;  // Of x as it is given.

  // For the first product with x.
  Ghosts take_ghosts() { return std::exchange(ghosts, Ghosts::stale); }
};

// What the last step of a cycle may do on the way. At most one of the two is asked for.
struct Finish {
  double* dot = nullptr;  // Takes this rank's share of b.x. Kernels can write it.
  Span<double> wide;      // Takes factor x, in place of the iterate.
  double factor = 1;

  bool empty() const { return dot == nullptr && wide.empty(); }
};

template <class T>
class Smoother {
 public:
  virtual ~Smoother() = default;
  // Improves x for A x = b. It neither allocates nor, where there is no halo, waits.
  virtual void smooth(const DistOperator& A, Span<const T> b, Iterate<T>& iterate, Sweep sweep) const = 0;
  // The same after the correction. If it comes at no extra cost, it also does what `finish` asks, and returns
  // true.
  virtual bool smooth_and_finish(const DistOperator& A, Span<const T> b, Iterate<T>& iterate,
                                 const Finish& /*finish*/) const {
    smooth(A, b, iterate, Sweep::after_correction);
    return false;
  }
  // Its step from zero into x. Empty unless that step is a product with a diagonal matrix.
  virtual FirstStep<T> first_step(Span<T> /*x*/) const { return {}; }
  // Whether its launches can go into a CUDA graph.
  virtual bool recordable() const { return true; }
  // As the option `smoother` calls it.
  virtual std::string name() const { return {}; }
  // The same smoother, with the same stored values, for fp64 vectors. Not collective.
  virtual std::unique_ptr<Smoother<double>> widened() const {
    throw Error(Fault::bad_input, "this smoother needs precision double for fp64 vectors");
  }
  // The same for batches, if it takes them.
  virtual bool takes_batches() const { return false; }
  virtual std::unique_ptr<Smoother<Batch>> batched() const { return nullptr; }
};

// Collective. `packed` is `A` times packed.local.scale, and is the matrix of the system smoothed.
template <class T>
std::unique_ptr<Smoother<T>> make_smoother(const DistMatrix& A, const DistOperator& packed,
                                           const SmootherOptions& options, LevelHints& hints);

}  // namespace cairn
