#include "amg/solver/preconditioner.hpp"

#include <cmath>

#include "relax/level_operator.hpp"

namespace cairn {

Preconditioner::Preconditioner(Context& context, const Plan& plan, DistMatrix A, Hierarchy hierarchy)
    : A_(std::move(A)),
      vectors_{A_.exec(), A_.comm(), A_.rows()},
      scale_(plan.properties.scale),
      block_size_(plan.config.block_size),
      identity_(plan.config.preconditioner == Preconditioning::none ? plan.properties.sign : 0),
      fp32_pcg_(plan.suits_fp32_pcg() &&
                (!hierarchy.links.empty() || A_.partition().total() > plan.config.coarsest_size)) {
  if (plan.fp64()) {
    wide_.emplace(context, plan, std::move(hierarchy), false);
  } else {
    narrow_.emplace(context, plan, std::move(hierarchy), fp32_pcg_);
  }
}

std::vector<double> Preconditioner::weak_modes() const {
  if (!solves_coarsest()) return {};
  return narrow_ ? narrow_->direct()->weak_modes() : wide_->direct()->weak_modes();
}

void Preconditioner::keep_modes_above(double negligible) {
  if (solves_coarsest()) wide_->direct()->invert(negligible);
}

void Preconditioner::prepare() {
  if (wide_matrix_ || wide_) return;
  narrow_r_ = {A_.exec(), A_.rows()};
  wide_matrix_ = exact_operator(A_, scale_, block_size_);
}

void Preconditioner::apply(Span<const double> r, double size, Span<double> z, double factor) {
  if (identity_ != 0) return vectors_.convert(r, identity_ * factor, z);
  if (wide_) return vectors_.convert<double>(wide_->apply(r).z, factor, z);
  const double unit = std::isnormal(size) ? std::ldexp(1.0, std::ilogb(size)) : 1;
  vectors_.convert(r, 1 / unit, narrow_r_.span());
  vectors_.convert<float>(narrow_->apply(narrow_r_.view()).z, factor * unit, z);
}

void Preconditioner::apply_in_fp64(Span<const double> r, Span<double> z, double factor) {
  if (wide_) return apply(r, 1, z, factor);
  if (!widened_) widened_.emplace(*narrow_);
  vectors_.convert<double>(widened_->apply(r).z, factor, z);
}

}  // namespace cairn
