#include "amg/solver/hierarchy.hpp"

#include <fmt/format.h>

#include "amg/solver/policy/method.hpp"
#include "amg/solver/policy/placement.hpp"
#include "relax/level_operator.hpp"

namespace cairn {
namespace {

// Adds A as the next level, in its place, and returns its row norms.
Buffer<double> add_level(Context& context, const Plan& plan, Hierarchy& hierarchy, DistMatrix A) {
  const int depth = static_cast<int>(hierarchy.matrices.size());
  const auto level = context.ledger.open_level(depth);
  const Exec& exec = context.exec(place_for(plan, depth, A.partition().total() / A.partition().owners()));
  if (context.progress)
    context.progress(fmt::format("setup: level {}, {} rows", depth, A.partition().total()));
  hierarchy.matrices.push_back(move_to(exec, std::move(A)).among_owners());
  const auto stage = context.ledger.open(Stage::rap);
  return row_norms(exec, hierarchy.matrices.back().local());
}

// While a level's rows move onto fewer ranks, the levels above it can be packed. Only transfers without nodes
// offer that.
GalerkinOptions galerkin_options(Context& context, const Plan& plan, Hierarchy& hierarchy) {
  GalerkinOptions options = plan.galerkin_options();
  options.while_gathering = [&] {
    for (const std::size_t depth :
         Range<std::size_t>{hierarchy.packed.size(), hierarchy.matrices.size() - 1}) {
      const auto level = context.ledger.open_level(static_cast<int>(depth));
      hierarchy.packed.push_back(pack_level(plan, hierarchy.matrices[depth], static_cast<int>(depth),
                                            hierarchy.links[depth]->hints));
    }
  };
  return options;
}

}  // namespace

std::shared_ptr<DistOperator> pack_level(const Plan& plan, const DistMatrix& A, int depth,
                                         const LevelHints& hints) {
  OperatorOptions options = plan.operator_options(plan.properties.scale);
  if (depth == 0 && plan.suits_fp32_pcg()) options.values = Values::with_low_bits;
  return std::make_shared<DistOperator>(level_operator(A, options, hints));
}

Hierarchy build_hierarchy(Context& context, const Plan& plan, const DistMatrix& finest, Buffer<double> norms,
                          const Geometry& geometry) {
  const Config& config = plan.config;
  const std::unique_ptr<Method> method = make_method(plan, geometry);
  Hierarchy hierarchy{{finest}};
  for (int depth = 0; depth + 1 < config.max_levels; ++depth) {
    const auto level = context.ledger.open_level(depth);
    const DistMatrix A = hierarchy.matrices.back();
    if (!A.comm().is_member() || A.partition().total() <= config.coarsest_size) break;

    std::optional<Step> step = method->coarsen(A, [&](const Partition& coarse) {
      const double entries_per_row = 1.0 * A.total_entries() / A.partition().total();
      return coarse.onto(
          owners_wanted(config, {coarse.total(), entries_per_row, coarse.owners(), A.exec().on_host()}));
    });
    if (!step) break;
    norms =
        add_level(context, plan, hierarchy,
                  step->transfer->coarse_matrix(A, norms.view(), galerkin_options(context, plan, hierarchy)));
    Link link{step->transfer->pack(plan.operator_options(1)), std::move(step->hints), method->name(),
              plan.fp64()};
    if (config.reusable || config.row_ranges) link.transfer = std::move(step->transfer);
    hierarchy.links.push_back(std::make_shared<Link>(std::move(link)));
  }
  return hierarchy;
}

std::optional<Hierarchy> reuse_hierarchy(Context& context, const Plan& plan, const DistMatrix& finest,
                                         Span<const double> norms, const Links& links, bool same_pattern) {
  Hierarchy hierarchy{{finest}, links};
  GalerkinOptions options = galerkin_options(context, plan, hierarchy);
  options.record &= same_pattern;  // A pattern that has just changed may well change again.
  Buffer<double> coarse_norms;
  bool fits = true;
  for (const std::shared_ptr<Link>& link : links) {
    const auto level = context.ledger.open_level(static_cast<int>(hierarchy.matrices.size()) - 1);
    const DistMatrix A = hierarchy.matrices.back();
    fits = !A.comm().any(!link->transfer || !link->transfer->fits(A));
    if (!fits) break;
    if (!same_pattern) link->transfer->forget_pattern();
    coarse_norms = add_level(context, plan, hierarchy, link->transfer->coarse_matrix(A, norms, options));
    norms = coarse_norms.view();
  }
  if (context.comm.any(!fits)) return std::nullopt;
  return hierarchy;
}

}  // namespace cairn
