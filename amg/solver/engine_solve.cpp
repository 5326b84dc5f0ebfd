// Engine: solving with the hierarchy.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "amg/solver/engine.hpp"
#include "amg/solver/policy/placement.hpp"

namespace cairn {
namespace {

const char* name_of(KrylovMethod method) {
  return std::array{"auto", "pcg", "gmres", "bicgstab", "none"}.at(static_cast<int>(method));
}

// The caller's array if it is in `exec` and long enough, or else `room`.
template <class T>
Span<T> workable(const Exec& exec, Engine::Located<T> given, Offset length, Buffer<double>& room, bool read) {
  if (&given.exec == &exec && given.values.size == length) return given.values;
  if (room.size() != length) room = {exec, length};
  if (read) copy(given.exec, given.values, exec, room.span());
  return room.span();
}

void hand_back(const Exec& exec, Span<const double> values, Engine::Located<double> given) {
  if (values.data != given.values.data) copy(exec, values.first(given.values.size), given.exec, given.values);
}

}  // namespace

Engine::Attempt Engine::first_attempt(const Config& config) const {
  const KrylovMethod method = krylov_for(plan_, config.krylov);
  return {method, method == KrylovMethod::pcg && M_->for_fp32_pcg() != nullptr && config.tolerance >= 1e-15,
          config.restart};
}

Krylov& Engine::method_for(const Attempt& attempt) {
  if (method_ && attempt == attempt_) return *method_;
  method_.reset();
  if (attempt.method == KrylovMethod::pcg) {
    const double sign = properties().sign;
    method_ = attempt.fp32 ? make_fp32_pcg(*M_->for_fp32_pcg(), sign) : make_pcg(*M_, sign);
  } else if (attempt.method == KrylovMethod::gmres) {
    method_ = make_gmres(*M_, attempt.restart);
  } else {
    method_ = attempt.method == KrylovMethod::bicgstab ? make_bicgstab(*M_) : make_stationary(*M_);
  }
  attempt_ = attempt;
  return *method_;
}

// After a failure it tries, in turn: a hierarchy built anew, if this one was reused; fp64 vectors;
// GMRES, if the choice of method is Cairn's; and a hierarchy in fp64.
void Engine::run(const Config& config, System& system, SolveResult& result) {
  Monitor monitor(config.max_iterations, context_.progress);
  if (plan_.config.preconditioner != Preconditioning::amg) monitor.patience = config.max_iterations;
  const double digits = -std::log10(larger(config.tolerance, 1e-16));
  Attempt attempt = first_attempt(config);
  Ending outcome{};
  for (bool again = true; again;) {
    const int start = monitor.iterations();
    const double expected = digits / (digits_per_iteration_ > 0 ? digits_per_iteration_ : 0.3);
    monitor.limit = reused_ ? static_cast<int>(smaller<double>(1.5 * expected + 3, config.max_iterations))
                            : config.max_iterations;
    outcome = iterate(system, method_for(attempt), monitor, config.tolerance);
    const int taken = monitor.iterations() - start;
    if (outcome.verdict == Verdict::converged && !reused_ && start == 0 && taken > 2) {
      digits_per_iteration_ =
          larger(std::log10(smaller(monitor.history[0], 1.0) / monitor.history.back()), 1.0) / (taken - 1);
    }
    if (outcome.verdict == Verdict::converged || outcome.verdict == Verdict::rounding ||
        monitor.iterations() >= config.max_iterations) {
      break;
    }

    const std::string failure = fmt::format("{} at iteration {} ({})", name_of(attempt.method),
                                            monitor.iterations(), explain(outcome.verdict));
    if (reused_) {
      rebuild(result.notes, "built the hierarchy anew, because the reused one converged much more slowly");
      attempt = first_attempt(config);
    } else if (attempt.fp32) {
      attempt.fp32 = false;
      result.notes.push_back("went on with fp64 vectors after " + failure);
    } else if (attempt.method == KrylovMethod::pcg && config.krylov == KrylovMethod::automatic) {
      attempt.method = KrylovMethod::gmres;
      result.notes.push_back("went on with gmres after " + failure);
    } else if (!plan_.fp64()) {
      config_.precision = Precision::fp64;
      rebuild(result.notes, "built the hierarchy anew in double precision after " + failure);
      attempt = first_attempt(config);
    } else {
      again = false;
    }
    if (again && outcome.relative_residual > 1) system.forget_x();
  }
  result.converged = outcome.verdict == Verdict::converged;
  result.relative_residual = outcome.relative_residual;
  result.reason = explain(outcome.verdict);
  result.iterations = monitor.iterations();
  result.history = std::move(monitor.history);
}

void Engine::solve_once(const Config& config, Located<const double> b, Located<double> x, bool guess,
                        SolveResult& result) {
  const Exec& exec = A_->exec();
  const auto transfer = context_.ledger.open(Phase::transfer);
  const auto stage = context_.ledger.open(Stage::copies);
  const double start = context_.now();
  const Span<const double> own_b = workable(exec, b, rows(), b_, true);
  const Span<double> own_x = workable(exec, x, A_->columns().size(), x_, guess);
  const double solve_start = context_.now();
  {
    const auto phase = context_.ledger.open(Phase::solve);
    System system(*A_, properties(), own_b, own_x, guess);
    result.converged = system.trivial();
    if (!system.trivial()) run(config, system, result);
  }
  const double solve_seconds = context_.now() - solve_start;
  hand_back(exec, own_x, x);
  std::array seconds{solve_seconds, context_.now() - start - solve_seconds};
  context_.comm.reduce(std::span<double>(seconds), MPI_MAX);
  result.seconds = seconds[0];
  result.transfer_seconds = seconds[1];
}

SolveResult Engine::solve(const Config& config, Located<const double> b, Located<double> x, bool guess) {
  SolveResult result;
  const auto attempt = [&] {
    if (!ready()) {
      A_ = move_to(context_.exec(place_for(plan_, 0, 0)), *A_);
      hold_vectors(b.exec);
      rebuild(result.notes, plan_.resources.host_levels > 0
                                ? "moved levels to the host, because the solve did not fit in device memory"
                                : "built the hierarchy anew, because the solve did not fit in memory");
    }
    solve_once(config, b, x, guess, result);
  };
  while (!fits(attempt)) {
  }
  result.krylov = name_of(attempt_.method);
  result.precision = plan_.fp64() ? "double" : "mixed";
  return result;
}

void Engine::apply(Located<const double> r, Located<double> z) {
  const Exec& exec = A_->exec();
  const auto phase = context_.ledger.open(Phase::solve);
  M_->prepare();
  const Span<const double> own_r = workable(exec, r, rows(), b_, true);
  const Span<double> own_z = workable(exec, z, &z.exec == &exec ? rows() : A_->columns().size(), x_, false);
  const Comm::Steady steady(context_.comm);
  const bool identity = plan_.config.preconditioner == Preconditioning::none;
  const double size = plan_.fp64() ? 1 : Vectors{exec, context_.comm, rows()}.largest(own_r);
  M_->apply(own_r, size, own_z, identity ? properties().sign : properties().scale);
  hand_back(exec, own_z, z);
}

}  // namespace cairn
