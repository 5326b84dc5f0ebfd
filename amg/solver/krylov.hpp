// The iterative methods. Each works from a true residual until its monitor stops it or it wants a
// new one; iteration.hpp judges the result.
#pragma once

#include "amg/solver/monitor.hpp"
#include "amg/solver/preconditioner.hpp"
#include "amg/solver/system.hpp"

namespace cairn {

class Krylov {
 public:
  virtual ~Krylov() = default;
  // Takes the true residual as its own. With `afresh` it also forgets its search directions.
  virtual Residual load(System& system, bool afresh) = 0;
  // On return, system.x() has taken every step that the monitor has counted.
  virtual Stop run(System& system, Monitor& monitor) = 0;
};

// A method that takes several systems through each pass over the matrices.
class BatchKrylov {
 public:
  struct Member {
    System* system = nullptr;  // Null for a place that takes no part.
    Monitor* monitor = nullptr;
    Stop stop = Stop::none;
  };

  virtual ~BatchKrylov() = default;
  // These are as in Krylov. A run sets the stop of each member.
  virtual Residual load(int place, System& system, bool afresh) = 0;
  virtual void run(std::span<Member> members) = 0;
};

// All are collective. `sign` is that of a definite A.
std::unique_ptr<Krylov> make_pcg(Preconditioner& M, double sign);
std::unique_ptr<Krylov> make_fp32_pcg(Cycle<float>& M, double sign);
// It has batch_width places, and takes no system whose inner product is balanced.
std::unique_ptr<BatchKrylov> make_batch_pcg(const Cycle<float>& M, double sign);
std::unique_ptr<Krylov> make_gmres(Preconditioner& M, int restart);
std::unique_ptr<Krylov> make_bicgstab(Preconditioner& M);
std::unique_ptr<Krylov> make_stationary(Preconditioner& M);

// y = A x.
void apply_matrix(const DistOperator& A, Span<double> x, Span<double> y);

}  // namespace cairn
