// The cycle as the Krylov methods see it, whatever its precision.
#pragma once

#include "amg/solver/cycle.hpp"
#include "amg/solver/vectors.hpp"

namespace cairn {

class Preconditioner {
 public:
  // Collective. The hierarchy is that of A's rows times `row_factors`, if there are any.
  Preconditioner(Context& context, const Plan& plan, DistMatrix A, Hierarchy hierarchy,
                 Buffer<double> row_factors);

  // A times its properties' scale, for fp64 vectors.
  const DistOperator& matrix() const { return wide_matrix_ ? *wide_matrix_ : wide_->matrix(); }
  const std::vector<LevelStatistics>& levels() const { return narrow_ ? narrow_->levels() : wide_->levels(); }
  // The fp32 cycle, if PCG can run wholly in fp32 over it.
  Cycle<float>* for_fp32_pcg() { return fp32_pcg_ ? &*narrow_ : nullptr; }

  // Allocates what apply needs. Collective.
  void prepare();
  // z = factor M r. `size` is r's norm to within some powers of ten. Needs Comm::Steady.
  void apply(Span<const double> r, double size, Span<double> z, double factor = 1);

 private:
  DistMatrix A_;
  Vectors vectors_;
  double scale_;
  double identity_;  // With no preconditioner, the sign of A; else 0.
  bool fp32_pcg_;
  std::optional<Cycle<double>> wide_;
  std::optional<Cycle<float>> narrow_;
  std::optional<DistOperator> wide_matrix_;
  Buffer<float> narrow_r_;
  bool rows_scaled_;
  Buffer<double> row_factors_;
};

}  // namespace cairn
