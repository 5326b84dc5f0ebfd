#include "amg/solver/preconditioner.hpp"

#include <cmath>

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "relax/level_operator.hpp"

namespace cairn {
namespace {

// An r whose largest value is within this factor of 1 leaves an fp32 cycle room enough as it is.
constexpr double harmless_size = 0x1p30;

// Rounds r to fp32, and takes the cycle's first step.
struct NarrowResidual {
  Span<const double> r;
  double inverse_unit;
  Span<float> narrow;
  FirstStep<float> step;

  struct Element {
    double r;
    float factor;
  };
  CAIRN_HD Element load(Offset i) const { return {r[i], step.factor(i)}; }
  CAIRN_HD void operator()(Offset i, const Element& element) const {
    const auto value = static_cast<float>(inverse_unit * element.r);
    narrow[i] = value;
    step.take(i, element.factor, value);
  }
};

struct NarrowAndMeasure {
  using Sum = Maximum<double>;
  NarrowResidual narrowing;

  CAIRN_HD void operator()(Offset i, const NarrowResidual::Element& element, Sum& largest) const {
    narrowing(i, element);
    largest.merge({fabs(element.r)});
  }
  CAIRN_HD NarrowResidual::Element load(Offset i) const { return narrowing.load(i); }
};

}  // namespace

Preconditioner::Preconditioner(Context& context, const Plan& plan, DistMatrix A, Hierarchy hierarchy)
    : A_(std::move(A)),
      vectors_{A_.exec(), A_.comm(), A_.rows()},
      scale_(plan.properties.scale),
      block_size_(plan.config.block_size),
      identity_(plan.config.preconditioner == Preconditioning::none ? plan.properties.sign : 0),
      fp32_pcg_(plan.suits_fp32_pcg() &&
                (!hierarchy.links.empty() || A_.partition().total() > plan.config.coarsest_size)) {
  if (plan.fp64()) {
    wide_.emplace(context, plan, std::move(hierarchy));
  } else {
    narrow_.emplace(context, plan, std::move(hierarchy));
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

// Returns the unit of the fp32 values. An r of unknown size is measured while it is rounded as it is.
double Preconditioner::narrow(Span<const double> r, std::optional<double> size) {
  const Exec& exec = A_.exec();
  const auto stage = exec.ledger().open(Stage::vectors);
  NarrowResidual kernel{r, 1, narrow_r_.span(), narrow_->first_step()};
  const Work work{A_.rows(), 3 * narrow_r_.bytes() + kernel.step.bytes()};
  if (!size) {
    size = A_.comm().max(for_each_element(exec, work, NarrowAndMeasure{kernel}).value);
    if (1 / harmless_size < *size && *size < harmless_size) return 1;
  }
  const double unit = std::isnormal(*size) ? std::ldexp(1.0, std::ilogb(*size)) : 1;
  kernel.inverse_unit = 1 / unit;
  for_each_element(exec, work, kernel);
  return unit;
}

void Preconditioner::apply(Span<const double> r, std::optional<double> size, Span<double> z, double factor) {
  if (identity_ != 0) return vectors_.convert(r, identity_ * factor, z);
  if (wide_) return vectors_.convert<double>(wide_->apply(r).z, factor, z);
  factor *= narrow(r, size);
  const auto [narrow_z, widened] = narrow_->resume(narrow_r_.view(), {.wide = z, .factor = factor});
  if (!widened) vectors_.convert<float>(narrow_z, factor, z);
}

void Preconditioner::apply_in_fp64(Span<const double> r, Span<double> z, double factor) {
  if (wide_) return apply(r, 1, z, factor);
  if (!widened_) widened_.emplace(*narrow_);
  vectors_.convert<double>(widened_->apply(r).z, factor, z);
}

}  // namespace cairn
