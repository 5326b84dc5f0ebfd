#include "amg/solver/engine.hpp"

#include <array>

#include "amg/solver/cause.hpp"
#include "amg/solver/recovery.hpp"

namespace cairn {

// The multigrid refers to the map, so it goes first.
void Engine::clear() {
  multigrid_.reset();
  map_.reset();
  b_ = {};
  x_ = {};
  callers_vectors_ = {};
}

void Engine::setup(const Config& config, const MatrixSource& source, const Exec& vectors_on, bool reuse) {
  Reusable earlier = reuse && ready() ? std::move(multigrid_->kept) : Reusable();
  if (earlier.links.empty()) memory_.forget();
  std::optional<Order> order = earlier.links.empty() ? std::nullopt : std::optional(map_->order());
  const auto attempt = [&] {
    // Whichever rank fails, and wherever, the next attempt reuses nothing.
    Reusable reused = std::exchange(earlier, {});
    const std::optional<Order> earlier_order = std::exchange(order, {});
    DistMatrix A = source(memory_.finest_place(config));
    const auto phase = context_.ledger.open(Phase::setup);
    map_.emplace(std::move(A), config, declared, earlier_order);
    if (!map_->kept_order()) reused = {};
    hold_vectors(vectors_on);
    multigrid_.emplace(context_, *map_, config, memory_.resources(), std::move(reused));
  };
  clear();
  context_.ledger.reset();
  context_.exec(Place::device).arrange_idle(config.keep_pool);
  try {
    while (!memory_.fits(config, attempt)) {
      clear();
      context_.exec(Place::device).trim();
    }
  } catch (...) {
    clear();
    throw;
  }
}

// b and x take their room from the start, so that a setup that fits is followed by a solve that does.
void Engine::hold_vectors(const Exec& vectors_on) {
  const Exec& exec = map_->matrix().exec();
  const bool theirs = &vectors_on == &exec;
  b_ = {};
  x_ = {};
  callers_vectors_ = Buffer<double>::borrow(exec, {nullptr, theirs ? 2 * Offset{rows()} : 0});
  if (!theirs) b_ = {exec, rows()};
  if (!theirs || length_of_x() > rows()) x_ = {exec, length_of_x()};
}

// Of x in the caller's numbering. It needs room for the ghosts if the solver works in it.
Index Engine::length_of_x() const {
  return map_->order().changes() ? rows() : map_->matrix().columns().size();
}

std::vector<std::string> Engine::notes() const {
  std::vector<std::string> notes = map_->notes();
  notes.insert(notes.end(), multigrid_->plan().notes.begin(), multigrid_->plan().notes.end());
  return notes;
}

SolveResult Engine::solve(const Config& config, Located<const double> b, Located<double> x, bool guess) {
  SolveResult result;
  const Config built = multigrid_->asked();
  const Lessons lessons = multigrid_->kept.lessons;
  const auto attempt = [&] {
    if (!multigrid_) {
      map_->move_to(memory_.finest_place(built));
      hold_vectors(b.exec);
      multigrid_.emplace(context_, *map_, built, memory_.resources(), Reusable{.lessons = lessons});
      result.notes = {memory_.resources().host_levels > 0
                          ? "moved levels to the host, because the solve did not fit in device memory"
                          : "built the hierarchy anew, because the solve did not fit in memory"};
    }
    solve_once(config, b, x, guess, result);
  };
  try {
    while (!memory_.fits(built, attempt)) multigrid_.reset();
  } catch (...) {
    // A rebuild may have failed on some ranks only.
    if (context_.comm.any(!ready())) clear();
    throw;
  }
  result.krylov = name_of(multigrid_->last_attempt().method);
  result.precision = multigrid_->plan().fp64() ? "double" : "mixed";
  return result;
}

void Engine::solve_once(const Config& config, Located<const double> b, Located<double> x, bool guess,
                        SolveResult& result) {
  const auto transfer = context_.ledger.open(Phase::transfer);
  const auto stage = context_.ledger.open(Stage::copies);
  const double start = context_.now();
  const Span<const double> own_b = map_->take(b, rows(), b_, true);
  const Span<double> own_x = map_->take(x, length_of_x(), x_, guess);
  const double solve_start = context_.now();
  {
    const auto phase = context_.ledger.open(Phase::solve);
    if (map_->order().changes()) {
      solve_renumbered(config, own_b, own_x, guess, result);
    } else {
      judge(config, own_b, own_x, guess, result);
    }
  }
  const double solve_seconds = context_.now() - solve_start;
  map_->hand_back(own_x, x);
  std::array seconds{solve_seconds, context_.now() - start - solve_seconds};
  context_.comm.reduce(std::span<double>(seconds), MPI_MAX);
  result.seconds = seconds[0];
  result.transfer_seconds = seconds[1];
}

void Engine::solve_renumbered(const Config& config, Span<const double> b, Span<double> x, bool guess,
                              SolveResult& result) {
  const DistMatrix& A = map_->matrix();
  Buffer<double> own_b(A.exec(), A.rows());
  Buffer<double> own_x(A.exec(), A.columns().size());
  map_->order().forward(b, own_b.span());
  if (guess) map_->order().forward(x, own_x.span());
  judge(config, own_b.view(), own_x.span(), guess, result);
  map_->order().backward(own_x.view(), x);
}

void Engine::judge(const Config& config, Span<const double> b, Span<double> x, bool guess,
                   SolveResult& result) {
  System system(*map_, b, x, guess, config.tolerance);
  Recovery recovery(context_, *multigrid_, system, config, result.notes);
  Ending ending = system.trivial() ? Ending{Verdict::converged, {0, 1}} : recovery.solve();
  if (system.sets_part_aside()) {
    ending.residual = system.measure_for_given_b();
    const bool met =
        ending.residual.norm + ending.residual.error <= config.tolerance * ending.residual.b_norm;
    // A part at rounding level may be no more than the rounding of b, or of its projection.
    const bool beyond_rounding = system.null_share() * ending.residual.b_norm > ending.residual.rounding;
    if (!met && beyond_rounding && system.null_share() > config.tolerance / 2) {
      ending.verdict = Verdict::inconsistent;
    } else if (!met && ending.verdict == Verdict::converged) {
      ending.verdict = Verdict::rounding;
    }
  }
  result.converged = ending.verdict == Verdict::converged;
  result.relative_residual = ending.residual.relative();
  result.reason = cause_of(ending, config, system, *map_, *multigrid_);
  result.null_space_share = map_->null_space().declared() ? system.null_share() : 0;
  result.history = std::move(recovery.history());
  result.iterations = static_cast<int>(result.history.size());
}

void Engine::apply(Located<const double> r, Located<double> z) {
  const auto phase = context_.ledger.open(Phase::solve);
  const Span<const double> given_r = map_->take(r, rows(), b_, true);
  const Span<double> given_z = map_->take(z, rows(), x_, false);
  if (map_->order().changes()) {
    const DistMatrix& A = map_->matrix();
    Buffer<double> own_r(A.exec(), A.rows());
    Buffer<double> own_z(A.exec(), A.rows());
    map_->order().forward(given_r, own_r.span());
    precondition(own_r.view(), own_z.span());
    map_->order().backward(own_z.view(), given_z);
  } else {
    precondition(given_r, given_z);
  }
  map_->hand_back(given_z, z);
}

// z = Q C M R Q r, where Q takes out a declared null space.
void Engine::precondition(Span<const double> r, Span<double> z) {
  const DistMatrix& A = map_->matrix();
  const Conditioning& conditioning = map_->conditioning();
  const NullSpace& null_space = map_->null_space();
  const Plan& plan = multigrid_->plan();
  Preconditioner& M = multigrid_->preconditioner();
  Buffer<double> projected;
  Buffer<double> scaled;
  if (null_space.declared()) {
    projected = {A.exec(), A.rows()};
    copy(A.exec(), r, projected.span());
    null_space.remove(projected.span());
    r = projected.view();
  }
  if (conditioning.scales_rows()) {
    scaled = {A.exec(), A.rows()};
    conditioning.scale_rows(r, 1, scaled.span());
    r = scaled.view();
  }
  const bool identity = plan.config.preconditioner == Preconditioning::none;
  const double factor = identity ? plan.properties.sign : plan.properties.scale;
  if (plan.fp64() || plan.config.apply_precision == Precision::fp64) {
    M.apply_in_fp64(r, z, factor);
  } else {
    M.prepare();
    M.apply(r, vectors_of(A).largest(r), z, factor);
  }
  if (conditioning.scales_columns()) conditioning.scale_columns(z);
  if (null_space.declared()) null_space.remove(z);
}

}  // namespace cairn
