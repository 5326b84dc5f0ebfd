#include "amg/solver/multigrid.hpp"

#include <algorithm>
#include <array>

#include "amg/solver/fingerprint.hpp"
#include "amg/solver/fp32_bicgstab.hpp"
#include "amg/solver/memory_fit.hpp"

namespace cairn {

Multigrid::Multigrid(Context& context, SystemMap& map, const Config& config, const Resources& resources,
                     Reusable earlier)
    : context_(context), map_(map), asked_(config) {
  plan_.resources = resources;
  kept.lessons = earlier.lessons;
  build(std::move(earlier));
}

void Multigrid::rebuild() { build({}); }

void Multigrid::drop_hierarchy() {
  method_.reset();
  batch_method_.reset();
  M_.reset();
  kept.links.clear();
}

void Multigrid::build(Reusable earlier) {
  const auto phase = context_.ledger.open(Phase::setup);
  if (!build_once(std::move(earlier))) build_once({});
  method_for(first_attempt(asked_));
}

// False if it has learnt that it must be done again in fp64.
bool Multigrid::build_once(Reusable earlier) {
  drop_hierarchy();
  const Conditioning& conditioning = map_.conditioning();
  const DistMatrix& A = conditioning.matrix();
  Config config = asked_;
  config.sturdy = kept.lessons.needs_sturdy_hierarchy;
  if (kept.lessons.needs_fp64) config.precision = Precision::fp64;
  plan_ = make_plan(config, conditioning.properties(), plan_.resources);

  Buffer<double> norms = map_.take_norms();
  std::optional<Hierarchy> hierarchy;
  kept.pattern = map_.matrix().pattern();
  if (!earlier.links.empty() && earlier.links[0]->fp64 == plan_.fp64()) {
    const bool same_pattern = !context_.comm.any(earlier.pattern != kept.pattern);
    hierarchy = reuse_hierarchy(context_, plan_, A, norms.view(), earlier.links, same_pattern);
  }
  earlier.links.clear();
  reused_ = hierarchy.has_value();
  kept.pace = reused_ ? earlier.pace : Pace();
  // Once there is a pace, that tells a hierarchy that has aged, and updates need not read the values for it.
  kept.values = reused_ ? earlier.values : (config.reusable ? fingerprint(map_.matrix()) : 0);
  stale_ =
      reused_ && (kept.pace.iterations > 0 || context_.comm.any(fingerprint(map_.matrix()) != kept.values));
  if (!reused_) hierarchy = build_hierarchy(context_, plan_, A, std::move(norms), map_.geometry());
  norms = {};
  kept.links = hierarchy->links;

  FloatingSigns signs;
  const DistMatrix last = hierarchy->matrices.back();
  for (const DistMatrix& coarse : std::span(hierarchy->matrices).subspan(1))
    signs.look_for_lone_points(coarse);
  M_ = std::make_unique<Preconditioner>(context_, plan_, A, std::move(*hierarchy));
  if (!M_->solves_coarsest()) signs.look_for_zero_sums(last);
  return settle_weak_modes(signs.found());
}

// The coarsest matrix alone cannot tell a null vector, blurred by rounding, from a mode that is truly weak,
// such as that of a region behind a sealing layer. The first must be left out and the second kept. The finest
// matrix can tell: it shows how many null vectors there are to account for.
bool Multigrid::settle_weak_modes(const FloatingSigns::Counts& signs) {
  const double rounding =
      plan_.properties.near_m_matrix ? policy::rounding_mode_of_m_matrix : policy::rounding_mode;
  const std::vector<double> modes = M_->weak_modes();
  const auto count_up_to = [&](double size) -> std::int64_t {
    return std::ranges::count_if(modes, [=](double mode) { return mode <= size; });
  };
  std::array<std::int64_t, 5> counts{std::ssize(modes), count_up_to(unresolved_mode), count_up_to(rounding),
                                     signs.lone_points, signs.zero_sums};
  context_.comm.reduce(std::span<std::int64_t>(counts), MPI_SUM);
  const auto [weak, unresolved, at_rounding, lone_points, zero_sums] = counts;
  if (weak + lone_points + zero_sums > 0) map_.find_null_space(weak == 1 && lone_points + zero_sums == 0);

  // A part that has shrunk to one point has left no weak mode.
  const Global known = larger<Global>(map_.null_space().dimension() - lone_points, 0);
  seems_singular_ = (kept.lessons.weak_modes_harm ? unresolved : at_rounding) > known;
  keeps_weak_modes_ = unresolved > larger(known, at_rounding) && !kept.lessons.weak_modes_harm;
  if (!keeps_weak_modes_) return true;
  if (!plan_.fp64()) {
    kept.lessons.needs_fp64 = true;
    return false;
  }
  M_->keep_modes_above(rounding);
  if (asked_.precision != Precision::fp64)
    plan_.notes.emplace_back(
        "the coarsest level is nearly singular, and is solved to the limit of double precision");
  return true;
}

Attempt Multigrid::first_attempt(const Config& config) const {
  const KrylovMethod method = krylov_for(plan_, config.krylov);
  const bool has_fp32 = method == (plan_.properties.symmetric ? KrylovMethod::pcg : KrylovMethod::bicgstab);
  return {method, has_fp32 && M_->for_fp32_pcg() != nullptr && config.tolerance >= 1e-15, config.restart};
}

BatchKrylov* Multigrid::batch_method(const Config& config) {
  const Attempt attempt = first_attempt(config);
  if (attempt.method != KrylovMethod::pcg || !attempt.fp32) return nullptr;
  if (batch_method_) return batch_method_.get();
  const Cycle<float>& cycle = *M_->for_fp32_pcg();
  if (context_.comm.any(!cycle.takes_batches())) return nullptr;
  if (!fits_in_memory(context_.comm, [&] { batch_method_ = make_batch_pcg(cycle, plan_.properties.sign); }))
    batch_method_.reset();
  return batch_method_.get();
}

Krylov& Multigrid::method_for(const Attempt& attempt) {
  if (method_ && attempt == attempt_) return *method_;
  method_.reset();
  if (attempt.method == KrylovMethod::pcg) {
    const double sign = plan_.properties.sign;
    method_ = attempt.fp32 ? make_fp32_pcg(*M_->for_fp32_pcg(), sign) : make_pcg(*M_, sign);
  } else if (attempt.method == KrylovMethod::gmres) {
    method_ = make_gmres(*M_, attempt.restart);
  } else if (attempt.method == KrylovMethod::bicgstab && attempt.fp32) {
    method_ = make_fp32_bicgstab(*M_->for_fp32_pcg());
  } else {
    method_ = attempt.method == KrylovMethod::bicgstab ? make_bicgstab(*M_) : make_stationary(*M_);
  }
  attempt_ = attempt;
  return *method_;
}

}  // namespace cairn
