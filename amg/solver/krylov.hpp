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

// All are collective. `sign` is that of a definite A.
std::unique_ptr<Krylov> make_pcg(Preconditioner& M, double sign);
std::unique_ptr<Krylov> make_fp32_pcg(Cycle<float>& M, double sign);
std::unique_ptr<Krylov> make_gmres(Preconditioner& M, int restart);
std::unique_ptr<Krylov> make_bicgstab(Preconditioner& M);
std::unique_ptr<Krylov> make_stationary(Preconditioner& M);

// y = A x.
void apply_matrix(const DistOperator& A, Span<double> x, Span<double> y);

}  // namespace cairn
