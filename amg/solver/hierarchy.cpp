#include "amg/solver/hierarchy.hpp"

#include <fmt/format.h>

#include "amg/dist/galerkin.hpp"
#include "coarsen/unknowns.hpp"

namespace cairn {
namespace {

// A Jacobi sweep on multipass interpolation saves a quarter of the iterations, but fills the coarse
// matrix. That pays only where the coarse level is this much smaller.
bool shrinks_enough_for_sweep(Global rows, Global coarse_rows) { return 10 * coarse_rows < rows; }

// Left to itself, the second level is aggressive too if a sweep has made it a large part of the work.
bool is_aggressive(const Config& config, const std::vector<DistMatrix>& matrices) {
  const auto depth = std::ssize(matrices) - 1;
  if (config.aggressive_levels != automatic) return depth < config.aggressive_levels;
  if (depth != 1) return depth == 0;
  const auto entries = [&](int level) {
    return matrices[level].comm().sum(matrices[level].local().entries());
  };
  const Offset finest = entries(0);
  return shrinks_enough_for_sweep(matrices[0].partition().total(), matrices[1].partition().total()) &&
         4 * entries(1) > finest;
}

// Empty when coarsening stalls. S and the splitting are freed before the Galerkin product.
std::optional<Prolongator> prolongator(const Config& config, const DistMatrix& A,
                                       const CoarsenOptions& coarsening, bool aggressive) {
  const Strength S = strong_couplings(A, config.strength);
  const Splitting cf = coarsen(S, coarsening, aggressive);
  const Global kept = cf.partition.total();  // Global, so all ranks leave together.
  if (kept == 0 || kept == A.partition().total()) return std::nullopt;
  InterpolationOptions options = config.interpolation;
  if (options.multipass_sweeps == automatic)
    options.multipass_sweeps = shrinks_enough_for_sweep(A.partition().total(), kept) ? 1 : 0;
  return interpolate(S, cf, options, aggressive);
}

Partition owners_for(const Plan& plan, const Partition& coarse, const Exec& exec) {
  return coarse.onto(owners_wanted(plan.config, coarse.total(), coarse.owners(), exec.on_host()));
}

std::shared_ptr<Link> make_link(const Plan& plan, Transfer transfer) {
  const Exec& exec = transfer.halo->exec();
  const Slots& P = transfer.P.slots;
  const Transpose& R = transfer.R;
  const OperatorOptions options = plan.operator_options(1);
  auto link = std::make_shared<Link>(
      Link{{make_operator(exec, SlotRows{P.view()}, {P.rows, R.rows, R.entries}, transfer.P.columns.owned(),
                          options),
            transfer.halo},
           make_operator(exec, TransposedRows{{R, P}}, {R.rows, P.rows, R.entries}, options),
           R.entries,
           plan.fp64()});
  if (plan.config.reusable || plan.config.row_ranges) link->transfer = std::move(transfer);
  return link;
}

// Adds A as the next level, in its place, and returns its row norms.
Buffer<double> add_level(Context& context, const Plan& plan, Hierarchy& hierarchy, DistMatrix A) {
  const int depth = static_cast<int>(hierarchy.matrices.size());
  const auto level = context.ledger.open_level(depth);
  const Exec& exec = context.exec(plan.place(depth, A.partition().total() / A.partition().owners()));
  if (context.progress)
    context.progress(fmt::format("setup: level {}, {} rows", depth, A.partition().total()));
  hierarchy.matrices.push_back(move_to(exec, std::move(A)));
  const auto stage = context.ledger.open(Stage::rap);
  return row_norms(exec, hierarchy.matrices.back().local());
}

}  // namespace

// When ranks have too few rows, a level moves onto so few that each has four times the least.
int owners_wanted(const Config& config, Global rows, int owners, bool on_host) {
  if (rows <= config.coarsest_size) return 1;
  Global least = config.rows_a_rank;
  if (least == automatic) least = on_host ? 200 : 50000;
  if (rows >= least * owners) return owners;
  return static_cast<int>(larger<Global>(1, rows / (4 * least)));
}

OperatorOptions Plan::operator_options(double scale) const {
  return {fp64() ? Format::csr : config.format, config.vendor_kernels, scale, false, properties.irregular};
}

Place Plan::place(int depth, Global rows_a_rank) const {
  const std::vector<Place>& places = config.placement;
  if (!places.empty()) return places[smaller<std::size_t>(depth, places.size() - 1)];
  return depth < host_levels || (depth > 0 && rows_a_rank < config.host_rows) ? Place::host : Place::device;
}

Hierarchy build_hierarchy(Context& context, const Plan& plan, const DistMatrix& finest,
                          Buffer<double> norms) {
  const Config& config = plan.config;
  Hierarchy hierarchy{{finest}};
  const bool blocks = config.block_size > 1;
  Unknowns unknowns = blocks ? interleaved_unknowns(finest, config.block_size) : Unknowns();
  CoarsenOptions coarsening = config.coarsening;
  for (int depth = 0; depth + 1 < config.max_levels; ++depth) {
    const auto level = context.ledger.open_level(depth);
    const DistMatrix A = hierarchy.matrices.back();
    if (A.partition().total() <= config.coarsest_size) break;

    std::optional<Prolongator> P = prolongator(config, blocks ? within_unknowns(A, unknowns) : A, coarsening,
                                               is_aggressive(config, hierarchy.matrices));
    if (!P) break;
    coarsening = after_keeping(1.0 * P->columns.partition.total() / A.partition().total(), coarsening);
    const Partition owners = owners_for(plan, P->columns.partition, A.exec());
    Transfer transfer = make_transfer(A.exec(), std::move(*P), owners);
    DistMatrix coarse = galerkin(A, norms.view(), transfer,
                                 {plan.properties.sign, config.vendor_kernels, plan.keeps_recipes()});

    norms = add_level(context, plan, hierarchy, std::move(coarse));
    if (blocks) unknowns = clone(hierarchy.matrices.back().exec(), coarse_unknowns(unknowns, transfer));
    hierarchy.links.push_back(make_link(plan, std::move(transfer)));
  }
  return hierarchy;
}

std::optional<Hierarchy> reuse_hierarchy(Context& context, const Plan& plan, const DistMatrix& finest,
                                         Span<const double> norms, const Links& links, bool same_pattern) {
  Hierarchy hierarchy{{finest}, links};
  // A pattern that has just changed may well change again, so it is not recorded yet.
  const GalerkinOptions options{plan.properties.sign, plan.config.vendor_kernels,
                                plan.keeps_recipes() && same_pattern};
  Buffer<double> coarse_norms;
  for (const std::shared_ptr<Link>& link : links) {
    const auto level = context.ledger.open_level(static_cast<int>(hierarchy.matrices.size()) - 1);
    const DistMatrix A = hierarchy.matrices.back();
    const Slots* P = link->transfer ? &link->transfer->P.slots : nullptr;
    const bool fits = P != nullptr && &link->P.exec() == &A.exec() && P->rows == A.rows() &&
                      P->slots.size() == P->view().start(A.columns().size());
    if (context.comm.any(!fits)) return std::nullopt;
    if (!same_pattern) link->transfer->recipe.reset();
    DistMatrix coarse = galerkin(A, norms, *link->transfer, options);
    coarse_norms = add_level(context, plan, hierarchy, std::move(coarse));
    norms = coarse_norms.view();
  }
  return hierarchy;
}

}  // namespace cairn
