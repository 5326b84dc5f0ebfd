#include "amg/solver/solve_job.hpp"

#include "amg/solver/cause.hpp"

namespace cairn {

Index length_of_x(const SystemMap& map) {
  return map.order().changes() ? map.callers_rows() : map.matrix().columns().size();
}

SolveJob::SolveJob(Context& context, const SystemMap& map, const Column& column, bool guess, VectorRoom& room,
                   SolveResult& result)
    : context_(context),
      map_(map),
      callers_x_(column.x),
      guess_(guess),
      result_(result),
      b_(map.take(column.b, map.callers_rows(), room.b, true)),
      x_(map.take(column.x, length_of_x(map), room.x, guess)) {}

void SolveJob::begin(Multigrid& multigrid, const Config& config) {
  if (map_.order().changes()) {
    const DistMatrix& A = map_.matrix();
    renumbered_ = {{A.exec(), A.rows()}, {A.exec(), A.columns().size()}};
    map_.order().forward(b_, renumbered_.b.span());
    if (guess_) map_.order().forward(x_, renumbered_.x.span());
    system_.emplace(map_, renumbered_.b.view(), renumbered_.x.span(), guess_, config.tolerance);
  } else {
    system_.emplace(map_, b_, x_, guess_, config.tolerance);
  }
  recovery_.emplace(context_, multigrid, *system_, config, result_.notes);
  if (system_->trivial()) converged_ = Ending{Verdict::converged, {0, 1}};
}

void SolveJob::iterate_in_batch(std::deque<SolveJob>& jobs, BatchKrylov& method) {
  std::vector<SolveJob*> open;
  std::vector<BatchKrylov::Member> members;
  for (SolveJob& job : jobs) {
    if (job.converged_) continue;
    open.push_back(&job);
    members.push_back({&*job.system_, &job.recovery_->monitor()});
  }
  const std::vector<std::optional<Ending>> endings = iterate_together(members, method);
  for (const std::size_t n : below(open.size())) {
    open[n]->converged_ = endings[n];
    if (endings[n]) open[n]->recovery_->converged_in_batch(*endings[n]);
  }
}

void SolveJob::finish(const Multigrid& multigrid, const Config& config) {
  Ending ending = converged_ ? *converged_ : recovery_->solve();
  if (system_->sets_part_aside()) judge_for_given_b(ending, config);
  result_.converged = ending.verdict == Verdict::converged;
  result_.relative_residual = ending.residual.relative();
  result_.reason = cause_of(ending, config, *system_, map_, multigrid);
  result_.null_space_share = map_.null_space().declared() ? system_->null_share() : 0;
  result_.history = std::move(recovery_->monitor().history);
  result_.iterations = static_cast<int>(result_.history.size());
  result_.krylov = name_of(recovery_->attempt().method);
  result_.precision = multigrid.plan().fp64() ? "double" : "mixed";
  if (map_.order().changes()) map_.order().backward(renumbered_.x.view(), x_);
}

void SolveJob::judge_for_given_b(Ending& ending, const Config& config) {
  System& system = *system_;
  ending.residual = system.measure_for_given_b();
  const bool met = ending.residual.norm + ending.residual.error <= config.tolerance * ending.residual.b_norm;
  // A part at rounding level may be no more than the rounding of b, or of its projection.
  const bool beyond_rounding = system.null_share() * ending.residual.b_norm > ending.residual.rounding;
  if (!met && beyond_rounding && system.null_share() > config.tolerance / 2) {
    ending.verdict = Verdict::inconsistent;
  } else if (!met && ending.verdict == Verdict::converged) {
    ending.verdict = Verdict::rounding;
  }
}

}  // namespace cairn
