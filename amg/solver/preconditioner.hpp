// The cycle as the Krylov methods see it, whatever its precision.
#pragma once

#include "amg/solver/cycle.hpp"
#include "amg/solver/vectors.hpp"

namespace cairn {

class Preconditioner {
 public:
  // Collective.
  Preconditioner(Context& context, const Plan& plan, DistMatrix A, Hierarchy hierarchy);

  // A times its properties' scale, for fp64 vectors.
  const DistOperator& matrix() const { return wide_matrix_ ? *wide_matrix_ : wide_->matrix(); }
  const std::vector<LevelStatistics>& levels() const { return narrow_ ? narrow_->levels() : wide_->levels(); }
  // The fp32 cycle, if PCG can run wholly in fp32 over it.
  Cycle<float>* for_fp32_pcg() { return fp32_pcg_ ? &*narrow_ : nullptr; }
  // The cycle, if it is all of the preconditioner and has fp64 vectors.
  Cycle<double>* fp64_cycle() { return wide_ && identity_ == 0 ? &*wide_ : nullptr; }

  // Whether the last level is solved directly, and on the rank that does so, the sizes of its weak modes.
  bool solves_coarsest() const { return narrow_ ? narrow_->direct() != nullptr : wide_->direct() != nullptr; }
  std::vector<double> weak_modes() const;
  // For an fp64 hierarchy: see dense_inverse.
  void keep_modes_above(double negligible);

  // Allocates what apply needs. Collective.
  void prepare();
  // z = factor M r. `size` is r's norm to within some powers of ten, if that is known.
  void apply(Span<const double> r, std::optional<double> size, Span<double> z, double factor = 1);
  // The same with fp64 vectors on every level, so that it is linear to fp64 rounding. The first call
  // allocates.
  void apply_in_fp64(Span<const double> r, Span<double> z, double factor);

 private:
  double narrow(Span<const double> r, std::optional<double> size);

  DistMatrix A_;
  Vectors vectors_;
  double scale_;
  int block_size_;
  double identity_;  // With no preconditioner, the sign of A; else 0.
  bool fp32_pcg_;
  std::optional<Cycle<double>> wide_;
  std::optional<Cycle<float>> narrow_;
  std::optional<Cycle<double>> widened_;  // Shares the matrices of `narrow_`.
  std::optional<DistOperator> wide_matrix_;
  Buffer<float> narrow_r_;
};

}  // namespace cairn
