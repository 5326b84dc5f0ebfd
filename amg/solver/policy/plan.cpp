#include "amg/solver/policy/plan.hpp"

#include <fmt/format.h>

#include "amg/solver/policy/classical.hpp"
#include "amg/solver/policy/idle_options.hpp"
#include "amg/solver/policy/method.hpp"

namespace cairn {
namespace {

// Beyond this spread of row sizes, products of fp32 values could leave fp32's range.
constexpr double widest_fp32_spread = 1e12;
// Beyond this, the rounding of PCG's residual in the largest rows outweighs the smallest rows.
constexpr double widest_fp32_pcg_spread = 1e6;

// A user who gives a weight means that of l1-Jacobi.
bool chooses_smoother(const Config& config) {
  return config.smoother.method == Smoothing::automatic && config.smoother.weight == 0;
}

void choose_precision(Plan& plan) {
  Config& config = plan.config;
  if (config.preconditioner != Preconditioning::amg || config.kernels == ProductKernels::cusparse)
    config.precision = Precision::fp64;
  if (config.precision == Precision::mixed && plan.properties.spread > widest_fp32_spread) {
    config.precision = Precision::fp64;
    plan.notes.push_back(fmt::format("double precision, because the rows' sizes differ by a factor of {:.0e}",
                                     plan.properties.spread));
  }
  config.interpolation.fp64 = plan.fp64();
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
  if (plan.config.method == MethodChoice::classical) choose_classical(plan);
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
  const Format wide = config.kernels == ProductKernels::cusparse ? Format::cusparse : Format::csr;
  return {fp64() ? wide : config.format, scale, false, properties.irregular};
}

// Only near an M-matrix is A in fp32 close to A in the energy norm, however ill-conditioned.
bool Plan::suits_fp32_pcg() const {
  return !fp64() && properties.symmetric && properties.near_m_matrix && config.block_size == 1 &&
         properties.spread < widest_fp32_pcg_spread && config.cycle != CycleShape::f &&
         config.smoother.symmetric();
}

KrylovMethod krylov_for(const Plan& plan, KrylovMethod asked) {
  if (asked != KrylovMethod::automatic) return asked;
  const bool symmetric =
      plan.properties.symmetric && plan.properties.one_sign && plan.config.smoother.symmetric();
  return symmetric ? KrylovMethod::pcg : KrylovMethod::gmres;
}

SmootherOptions smoother_for(const Plan& plan, int /*depth*/, const LevelHints& /*hints*/) {
  const Config& config = plan.config;
  SmootherOptions options = config.smoother;
  options.symmetric_matrix = plan.properties.symmetric;
  if (options.chebyshev_degree == automatic) options.chebyshev_degree = SmootherOptions{}.chebyshev_degree;
  if (options.method != Smoothing::automatic) return options;
  const bool polynomial = config.sturdy || config.method == MethodChoice::aggregation;
  options.method = chooses_smoother(config) && polynomial ? Smoothing::chebyshev : Smoothing::l1_jacobi;
  return options;
}

}  // namespace cairn
