#include "amg/solver/preconditioner.hpp"

#include <cmath>

namespace cairn {

Preconditioner::Preconditioner(Context& context, const Plan& plan, Hierarchy hierarchy)
    : A_(hierarchy.matrices.front()),
      vectors_{A_.exec(), A_.comm(), A_.rows()},
      scale_(plan.properties.scale),
      identity_(plan.config.preconditioner == Preconditioning::none ? plan.properties.sign : 0),
      // Only near an M-matrix is A in fp32 close to A in the energy norm, however ill-conditioned.
      fp32_pcg_(!plan.fp64() && plan.properties.symmetric && plan.properties.near_m_matrix &&
                plan.config.cycle != CycleShape::f && plan.config.smoother.symmetric() &&
                !hierarchy.links.empty()) {
  if (plan.fp64()) {
    wide_.emplace(context, plan, std::move(hierarchy), false);
  } else {
    narrow_.emplace(context, plan, std::move(hierarchy), fp32_pcg_);
  }
}

void Preconditioner::prepare() {
  if (!narrow_ || wide_matrix_) return;
  narrow_r_ = {A_.exec(), A_.rows()};
  wide_matrix_ = {make_operator(A_.exec(), A_.share_local(), A_.rows(), {Format::csr, false, scale_}),
                  A_.share_halo()};
}

void Preconditioner::apply(Span<const double> r, double size, Span<double> z, double factor) {
  if (identity_ != 0) return vectors_.convert(r, identity_ * factor, z);
  if (wide_) return vectors_.convert<double>(wide_->apply(r, false).z, factor, z);
  const double unit = std::isnormal(size) ? std::ldexp(1.0, std::ilogb(size)) : 1;
  vectors_.convert(r, 1 / unit, narrow_r_.span());
  vectors_.convert<float>(narrow_->apply(narrow_r_.view(), false).z, factor * unit, z);
}

}  // namespace cairn
