#include "amg/solver/system.hpp"

#include <cmath>

#include "amg/solver/policy/map.hpp"

namespace cairn {
namespace {

double unit_for(double largest) {
  return largest > 0 ? std::ldexp(1.0, larger(std::ilogb(largest), -1000)) : 0;
}

}  // namespace

System::System(const SystemMap& map, Span<const double> b, Span<double> x, bool guess, double tolerance)
    : map_(map),
      given_b_(b),
      b_(b),
      x_(x),
      vectors_(vectors_of(map.matrix())),
      tolerance_(larger(tolerance, 1e-300)) {
  const double largest = vectors_.largest(b);
  if (std::isinf(largest))
    throw Error(Fault::bad_input, "the right-hand side has a value that is not finite");
  if (guess && std::isinf(vectors_.largest(x))) {
    throw Error(Fault::bad_input, "the initial guess has a value that is not finite");
  }
  given_unit_ = unit_ = unit_for(largest);
  if (!trivial() && map.null_space().applies_to_b()) project_b();
  own_unit_ = unit_;

  const Exec& exec = vectors_.exec;
  const Conditioning& conditioning = map.conditioning();
  if (conditioning.scales_columns()) correction_ = zeros<double>(exec, vectors_.rows);
  if (conditioning.scales_rows()) {
    unscaled_ = {exec, vectors_.rows};
    scaled_ = {exec, vectors_.rows};
    conditioning.scale_rows(b_, 1, scaled_.span());
    own_unit_ = unit_for(smaller(vectors_.largest(scaled_.view()), 0x1p1000));
  }
  if (!guess || trivial()) restore(nullptr);
}

// No x can lower the part of the residual that lies in the null space, and the methods diverge while they
// try.
void System::project_b() {
  const NullSpace& null_space = map_.null_space();
  projected_b_ = {vectors_.exec, vectors_.rows};
  const Span<double> projected = projected_b_.span();
  vectors_.convert(b_, 1 / unit_, projected);
  const double whole = vectors_.norm(projected);
  null_share_ = null_space.remove(projected) / whole;
  if (!null_space.declared() && null_share_ <= policy::harmless_inconsistency * tolerance_) {
    projected_b_ = {};
    return;
  }
  null_space.remove(projected);  // The first time left rounding errors in proportion to what it removed.
  sets_part_aside_ = !null_space.declared();
  if (sets_part_aside_) {
    const double share = null_share_ / tolerance_;
    tolerance_ *= (share < 1 ? 0.99 * std::sqrt(1 - share * share) : 1) * whole / vectors_.norm(projected);
  }
  vectors_.combine(projected, unit_, {}, {});
  b_ = projected;
  unit_ = unit_for(vectors_.largest(b_));
}

void System::settle_x() {
  const Conditioning& conditioning = map_.conditioning();
  if (conditioning.scales_columns() && !x_is_zero_) {
    conditioning.scale_columns(correction_.span());
    vectors_.combine(x_, 1, {1}, {correction_.view()});
    set_zero(vectors_.exec, correction_.span());
  }
  if (!x_is_zero_) map_.null_space().remove(x_);
  if (conditioning.has_boundary_rows()) {
    conditioning.solve_boundary_rows(b_, x_);
    x_is_zero_ = false;
  }
}

// A plain sum serves until its rounding errors could decide the verdict.
template <class T>
Residual System::unconditioned_residual(Span<T> r) {
  if (x_is_zero_ && !balanced_) {
    vectors_.convert(b_, 1 / unit_, r);
    const double norm = norm_in_units(map_.matrix(), b_, unit_);
    return {norm, norm, 1, 1};
  }
  const auto compute = [&] {
    return true_residual(
        map_.matrix(), b_, x_,
        {unit_, map_.properties().scale, summation_, balanced_, map_.properties().longest_row}, r);
  };
  const Residual residual = compute();
  const bool decided = std::abs(residual.norm - tolerance_ * residual.b_norm) > residual.error;
  if (decided || summation_ == Summation::compensated) return residual;
  summation_ = Summation::compensated;
  return compute();
}

template <class T>
Residual System::residual(Span<T> r) {
  settle_x();
  const Conditioning& conditioning = map_.conditioning();
  if (!conditioning.scales_rows()) {
    Residual residual = unconditioned_residual(r);
    residual.own_norm = balanced_ ? residual.balanced_norm : residual.norm;
    return residual;
  }
  Residual residual = unconditioned_residual(unscaled_.span());
  conditioning.scale_rows(unscaled_.view(), unit_ / own_unit_, scaled_.span());
  residual.own_norm = vectors_.norm(scaled_.view());
  vectors_.convert(scaled_.view(), 1, r);
  return residual;
}
template Residual System::residual(Span<float>);
template Residual System::residual(Span<double>);

Residual System::measure(Span<const double> b, double unit) {
  Buffer<float> r(vectors_.exec, vectors_.rows);
  return true_residual(map_.matrix(), b, x_, {unit, map_.properties().scale, Summation::compensated},
                       r.span());
}

// Unless R scales them, the weights must be those of the residual's balanced norm.
void System::balance() {
  const Conditioning& conditioning = map_.conditioning();
  const bool scaled = conditioning.scales_rows();
  weights_ = row_norms(vectors_.exec, (scaled ? conditioning.matrix() : map_.matrix()).local());
  vectors_.invert(weights_.span(), (scaled ? conditioning.properties() : map_.properties()).scale);
  vectors_.weights = weights_.view();
  balanced_ = true;
}

Snapshot System::snapshot() const {
  if (x_is_zero_) return nullptr;
  Buffer<double> values(vectors_.exec, vectors_.rows);
  copy(vectors_.exec, x_.first(vectors_.rows), values.span());
  return std::make_shared<const Buffer<double>>(std::move(values));
}

void System::restore(const Snapshot& snapshot) {
  x_is_zero_ = !snapshot;
  if (snapshot) {
    copy(vectors_.exec, snapshot->view(), x_);
  } else {
    set_zero(vectors_.exec, x_);
  }
  vectors_.weights = {};
  balanced_ = false;
}

}  // namespace cairn
