#include "amg/solver/policy/idle_options.hpp"

#include <fmt/format.h>

#include <set>

namespace cairn {
namespace {

struct Rule {
  bool holds;
  std::string reason;
  std::vector<std::string> idle;
};

std::vector<std::string> operator+(std::vector<std::string> some, const std::vector<std::string>& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

// The broadest reasons come first.
std::vector<Rule> rules_for(const Config& asked, const Plan& plan) {
  using Names = std::vector<std::string>;
  const Config& used = plan.config;
  const auto is = [&](const std::string& name) {
    return fmt::format("{} is {}", name, option_spec(name).value(asked));
  };
  const Names aggressive{"aggressive-coarsening", "multipass-sweeps"};
  const Names classical =
      aggressive + Names{"aggressive-levels", "coarsening", "interpolation", "max-row-sum", "max-weights",
                         "sparsify",          "strength",   "strength-rise", "truncation"};
  const Names coarse_levels = classical + Names{"cycle", "host-rows", "rows-per-rank"};
  const Names amg = coarse_levels + Names{"apply-precision", "chebyshev-degree", "coarsest-size",
                                          "matrix-format",   "max-levels",       "method",
                                          "precision",       "smoother",         "sweeps",
                                          "weight"};
  const Smoothing smoother = smoother_for(plan, 0).method;
  const bool weighted =
      smoother == Smoothing::l1_jacobi || smoother == Smoothing::jacobi || smoother == Smoothing::line;
  const bool may_restart = asked.krylov == KrylovMethod::automatic || asked.krylov == KrylovMethod::gmres;
  return {{asked.preconditioner != Preconditioning::amg, is("preconditioner"), amg},
          {used.max_levels == 1, "there is only one level", coarse_levels},
          {used.method == MethodChoice::aggregation, "the method is aggregation", classical},
          {used.aggressive_levels == 0, "no level is coarsened aggressively", aggressive},
          {plan.properties.symmetric, "the matrix is symmetric", {"sparsify"}},
          {asked.reusable, "updates need the whole pattern of the coarse matrices", {"sparsify"}},
          {!may_restart, is("krylov"), {"restart"}},
          {!weighted, is("smoother"), {"weight"}},
          {smoother != Smoothing::chebyshev, "the smoother is not chebyshev", {"chebyshev-degree"}},
          {asked.kernels == ProductKernels::cusparse, is("kernels"), {"precision"}},
          {plan.fp64(), "the hierarchy is in double precision", {"apply-precision"}},
          {!plan.resources.has_device,
           "the solver runs on the CPU",
           {"device-memory", "gpu-aware-mpi", "host-rows", "placement"}},
          {!asked.placement.empty(), is("placement"), {"host-rows"}}};
}

}  // namespace

void note_idle_options(const Config& asked, Plan& plan) {
  std::set<std::string> noted;
  for (const Rule& rule : rules_for(asked, plan)) {
    if (!rule.holds) continue;
    for (const std::string& name : rule.idle) {
      const OptionSpec& spec = option_spec(name);
      if (spec.value(asked) != spec.default_value && noted.insert(name).second)
        plan.notes.push_back(fmt::format("the option {} has no effect, because {}", name, rule.reason));
    }
  }
}

}  // namespace cairn
