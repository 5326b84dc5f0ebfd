#include "amg/solver/policy/plan.hpp"

#include <fmt/format.h>

#include "amg/solver/policy/classical.hpp"
#include "amg/solver/policy/cost.hpp"
#include "amg/solver/policy/idle_options.hpp"
#include "amg/solver/policy/method.hpp"
#include "amg/solver/policy/tolerances.hpp"

namespace cairn {
namespace {

// Beyond this spread of row sizes, products of fp32 values could leave fp32's range.
constexpr double widest_fp32_spread = 1e12;
// Convergence is as slow as in the worst region, and lines cost little where there are none. But a mesh with
// a few flat elements has some such rows too, and those make no lines.
constexpr double least_line_share = 0.1;
// A device's pass of Gauss-Seidel takes as long as its largest subdomain. At this size it smooths almost as
// well as one over the rank.
constexpr int swept_subdomain_rows = 1024;
// The finest matrix can have modes at the very top of the l1 bound, which need all of the damping. Galerkin
// products couple a point's neighbours to each other, which keeps a coarse level's modes well below it.
constexpr double coarse_damping = 0.3;
// After a slow solve, Chebyshev's polynomial has this degree.
constexpr int sturdy_chebyshev_degree = 3;

void choose_precision(Plan& plan) {
  Config& config = plan.config;
  const bool may_copy_finest = plan.spends_memory_on_speed();
  if (config.preconditioner != Preconditioning::amg || config.kernels == ProductKernels::cusparse)
    config.precision = Precision::fp64;
  if (config.precision == Precision::mixed && plan.properties.spread > widest_fp32_spread) {
    config.precision = Precision::fp64;
    plan.notes.push_back(fmt::format("double precision, because the rows' sizes differ by a factor of {:.0e}",
                                     plan.properties.spread));
  }
  config.interpolation.fp64 = plan.fp64();
  if (plan.fp64() && !may_copy_finest && config.format == Format::automatic) config.format = Format::csr;
}

void choose_lines(Plan& plan) {
  const Config& config = plan.config;
  const Properties& A = plan.properties;
  if (!A.symmetric || A.line_share < least_line_share || config.block_size > 1) return;
  plan.smooths_lines = chooses_smoother(config) || config.smoother.method == Smoothing::line;
  if (chooses_smoother(config)) {
    plan.notes.push_back(fmt::format("the line smoother, because {:.0f}% of the rows belong to thin elements",
                                     100 * A.line_share));
  }
}

// A user who sets how the coarse levels are made wants some.
void choose_depth(const Config& asked, Plan& plan) {
  const Config defaults;
  const bool open = asked.max_levels == defaults.max_levels && asked.method == defaults.method &&
                    asked.aggressive_levels == automatic &&
                    asked.coarsening.method == defaults.coarsening.method && chooses_smoother(asked) &&
                    !asked.sturdy && plan.config.max_levels > 1;
  if (!open || !plan.properties.one_sign || !one_level_is_cheaper(plan)) return;
  plan.config.max_levels = 1;
  plan.notes.emplace_back(
      "no coarse levels, because the diagonal is so dominant that they would not repay their setup");
}

void note_shortages(Plan& plan) {
  if (plan.config.reusable && plan.resources.short_of_memory)
    plan.notes.emplace_back("updates find the coarse patterns anew, because there is no memory to keep them");
  if (plan.resources.host_levels > 0) {
    plan.notes.push_back(
        fmt::format("the levels down to level {} are on the host, because they do not fit in device memory",
                    plan.resources.host_levels - 1));
  }
}

}  // namespace

Plan make_plan(const Config& config, const Properties& properties, const Resources& resources) {
  Plan plan{config, properties, resources};
  if (config.preconditioner != Preconditioning::amg) {
    plan.config.max_levels = 1;
    plan.config.smoother = {Smoothing::jacobi, 1};
  }
  choose_precision(plan);
  choose_method(plan);
  if (plan.config.method == MethodChoice::classical) {
    choose_depth(config, plan);
    choose_lines(plan);
    choose_classical(plan);
  }
  note_shortages(plan);
  note_idle_options(config, plan);
  return plan;
}

std::optional<Config> sturdier_config(const Config& asked, const Plan& used) {
  if (used.config.sturdy || asked.preconditioner != Preconditioning::amg) return std::nullopt;
  const bool chose_coarsening = used.config.method == MethodChoice::classical &&
                                asked.aggressive_levels == automatic && used.config.aggressive_levels != 0;
  if (!chose_coarsening && !chooses_smoother(asked)) return std::nullopt;
  Config config = asked;
  config.sturdy = true;
  return config;
}

OperatorOptions Plan::operator_options(double scale) const {
  const Format format = config.kernels == ProductKernels::cusparse ? Format::cusparse : config.format;
  return {format, scale, fp64() ? Values::exact : Values::rounded, properties.irregular};
}

// A is applied to the differences of x, so fp32 keeps its energy if the smooth vectors are near the constant.
// The rotations of elasticity are not.
bool Plan::suits_fp32_pcg() const {
  const bool scalar =
      properties.one_sign && config.method == MethodChoice::classical && config.block_size == 1;
  if (fp64() || !scalar) return false;
  if (!properties.symmetric) return krylov_for(*this, config.krylov) == KrylovMethod::bicgstab;
  return config.cycle != CycleShape::f && config.smoother.symmetric();
}

KrylovMethod krylov_for(const Plan& plan, KrylovMethod asked) {
  if (asked != KrylovMethod::automatic) return asked;
  const bool symmetric =
      plan.properties.symmetric && plan.properties.one_sign && plan.config.smoother.symmetric();
  if (symmetric) return KrylovMethod::pcg;
  // GMRES is the safer method, so BiCGStab is only for convection under a cycle that is known to suit it.
  const bool convection = !plan.properties.symmetric && plan.properties.one_sign &&
                          plan.config.block_size == 1 && plan.config.preconditioner == Preconditioning::amg;
  return convection && bicgstab_is_cheaper(plan) ? KrylovMethod::bicgstab : KrylovMethod::gmres;
}

SmootherOptions smoother_for(const Plan& plan, int depth) {
  const Config& config = plan.config;
  SmootherOptions options = config.smoother;
  options.symmetric_matrix = plan.properties.symmetric;
  if (depth > 0) options.damping = coarse_damping;
  options.line_contrast = least_line_contrast;
  options.subdomain_rows = swept_subdomain_rows;
  if (options.chebyshev_degree == automatic)
    options.chebyshev_degree = config.sturdy ? sturdy_chebyshev_degree : SmootherOptions{}.chebyshev_degree;
  if (options.method != Smoothing::automatic) return options;
  const bool polynomial = config.sturdy || config.method == MethodChoice::aggregation;
  options.method = chooses_smoother(config) && polynomial ? Smoothing::chebyshev : Smoothing::l1_jacobi;
  if (depth == 0 && plan.smooths_lines) options.method = Smoothing::line;
  return options;
}

}  // namespace cairn
