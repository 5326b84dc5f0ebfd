#include "amg/solver/recovery.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "amg/solver/cause.hpp"

namespace cairn {
namespace {

// The iterations that a reused hierarchy may take. Convergence is fastest at first, so a pace that was
// measured over fewer digits than are wanted now flatters a new hierarchy.
double allowance(const Pace& pace, double tolerance) {
  const double digits = -std::log10(larger(tolerance, 1e-16));
  const double slack = policy::reuse_slack * (digits > pace.digits + 1 ? 2 : 1);
  return slack * pace.iterations * digits / pace.digits + policy::reuse_spare_iterations;
}

}  // namespace

const char* name_of(KrylovMethod method) {
  return std::array{"auto", "pcg", "gmres", "bicgstab", "none"}.at(static_cast<int>(method));
}

Recovery::Recovery(const Context& context, Multigrid& multigrid, System& system, const Config& config,
                   std::vector<std::string>& notes)
    : multigrid_(multigrid),
      system_(system),
      config_(config),
      notes_(notes),
      monitor_(config.max_iterations, context.progress),
      best_(system),
      attempt_(multigrid.first_attempt(config)),
      chosen_(config.krylov != KrylovMethod::automatic) {
  set_limits();
}

Ending Recovery::solve() {
  attempt_ =
      multigrid_.first_attempt(config_);  // Another system of its batch may have changed the hierarchy.
  while (true) {
    const int start = monitor_.iterations();
    set_limits();
    const Attempt attempt = attempt_;
    const Ending ending = iterate(system_, multigrid_.method_for(attempt), monitor_);
    record_pace(ending, start);
    if (ending.verdict == Verdict::converged) return ending;

    best_.consider(ending);
    const bool goes_on = monitor_.iterations() < config_.max_iterations;
    // PCG lowers the error's energy even while its residual rises, so its last iterate is the one to go on
    // from.
    const bool last_is_sound = attempt.method == KrylovMethod::pcg && goes_on &&
                               (ending.verdict == Verdict::slow || ending.verdict == Verdict::limit);
    if (!last_is_sound)
      best_.look_back(multigrid_.method_for(attempt), std::span(monitor_.history).subspan(start));
    if (best_.best().verdict == Verdict::converged || !cure(ending, monitor_.iterations() - start) ||
        !goes_on) {
      best_.go_on_from_best();
      return best_.best().verdict == Verdict::converged ? best_.best()
                                                        : Ending{ending.verdict, best_.best().residual};
    }
    if (last_is_sound) {
      best_.go_on_from_last();
    } else {
      best_.go_on_from_best();
    }
  }
}

// An attempt is cut short only if there is something better to try.
void Recovery::set_limits() {
  const int most = config_.max_iterations;
  const Pace& pace = multigrid_.kept.pace;
  const bool paced = multigrid_.stale() && pace.iterations > 0;
  monitor_.limit =
      paced ? static_cast<int>(smaller<double>(allowance(pace, system_.tolerance()), most)) : most;

  const bool gmres = attempt_.method == KrylovMethod::gmres;
  const bool bicgstab_on_trial = attempt_.method == KrylovMethod::bicgstab && !chosen_ && !gmres_tried_;
  const int every = gmres ? ceil_div(policy::gmres_review, attempt_.restart) * attempt_.restart
                          : (bicgstab_on_trial ? policy::bicgstab_review : policy::pcg_review);
  const bool reviewed =
      multigrid_.stale() ? !paced : bicgstab_on_trial || may_lengthen_restart() || may_strengthen_hierarchy();
  monitor_.review = {reviewed && !out_of_cures_ ? every : 0, policy::most_iterations_to_go};
  const bool patient = out_of_cures_ || multigrid_.plan().config.preconditioner != Preconditioning::amg;
  monitor_.patience = patient ? most : larger(policy::patience, gmres ? attempt_.restart : 0);
}

// The first solve that converges sets the pace, and a fresh hierarchy's solve does even if it runs out of
// iterations. The first iteration is left out, since it can gain or lose much.
void Recovery::record_pace(const Ending& ending, int start) {
  const int taken = monitor_.iterations() - start;
  const bool fresh = !multigrid_.stale();
  const bool tells = ending.verdict == Verdict::converged ? fresh || multigrid_.kept.pace.iterations == 0
                                                          : fresh && ending.verdict == Verdict::limit;
  if (!tells || taken <= 2) return;
  const double digits = std::log10(smaller(monitor_.history[start], 1.0) / monitor_.history.back());
  if (std::isfinite(digits)) multigrid_.kept.pace = {larger(digits, 1.0), taken - 1};
}

// After the last iteration allowed: whether a new hierarchy would have converged, or have come much closer.
bool Recovery::gains_by_rebuilding(int taken) const {
  const Pace& pace = multigrid_.kept.pace;
  if (taken <= 2) return false;
  const double first = smaller(monitor_.history[monitor_.iterations() - taken], 1.0);
  const double if_new = pace.iterations > 0 ? pace.digits * (taken - 1) / pace.iterations : HUGE_VAL;
  return if_new >= std::log10(first / system_.tolerance()) ||
         if_new > policy::reuse_slack * std::log10(first / monitor_.history.back());
}

bool Recovery::may_lengthen_restart() const {
  return !chosen_ && attempt_.method == KrylovMethod::gmres &&
         attempt_.restart * policy::restart_growth <= policy::longest_restart;
}

bool Recovery::may_strengthen_hierarchy() const {
  return sturdier_config(multigrid_.asked(), multigrid_.plan()).has_value();
}

bool Recovery::cure(const Ending& ending, int taken) {
  const bool spent = monitor_.iterations() >= config_.max_iterations;
  if (multigrid_.stale() && ending.verdict != Verdict::rounding) {
    // When no iterations are left, this is for the solves to come.
    if (spent && !gains_by_rebuilding(taken)) return false;
    rebuild("built the hierarchy anew, because the reused one converged too slowly");
    return true;
  }
  if (spent) return false;
  if (ending.verdict == Verdict::rounding) {
    // Rounding is the cause unless x is larger than it should be, by the drift of a singular system.
    const bool suspect = multigrid_.seems_singular() || multigrid_.keeps_weak_modes() ||
                         ending.residual.relative() > policy::suspect_rounding;
    return suspect && cure_precision(ending);
  }
  if (ending.verdict != Verdict::slow && attempt_.fp32) {
    note("went on with fp64 vectors", ending);
    attempt_.fp32 = false;
    return true;
  }
  // No restarted GMRES is faster than a PCG that works.
  const bool gives_way = attempt_.method == KrylovMethod::pcg
                             ? ending.verdict != Verdict::slow
                             : attempt_.method == KrylovMethod::bicgstab && !gmres_tried_;
  if (gives_way && !chosen_) {
    gmres_tried_ = true;
    note("went on with gmres", ending);
    attempt_.method = KrylovMethod::gmres;
    attempt_.fp32 = false;
    return true;
  }
  const bool sluggish = ending.verdict == Verdict::slow || ending.verdict == Verdict::stagnated;
  if ((sluggish && cure_slowness(ending)) || cure_precision(ending)) return true;

  // What is merely slow, and what the user has chosen, runs to the limit.
  const bool runs_on = ending.verdict == Verdict::slow || (sluggish && chosen_ && taken > 0);
  out_of_cures_ = true;
  return runs_on;
}

bool Recovery::cure_precision(const Ending& ending) {
  Lessons& lessons = multigrid_.kept.lessons;
  if (!multigrid_.plan().fp64()) {
    lessons.needs_fp64 = true;
    note("built the hierarchy anew in double precision", ending);
  } else if (multigrid_.keeps_weak_modes() && ending.verdict != Verdict::slow) {
    lessons.weak_modes_harm = true;
    note("took the coarsest level to be singular", ending);
  } else {
    return false;
  }
  rebuild("");
  return true;
}

bool Recovery::cure_slowness(const Ending& ending) {
  // The first longer restart costs less than a setup. The second costs more.
  const bool hierarchy_first = attempt_.restart > config_.restart || !may_lengthen_restart();
  if (hierarchy_first && may_strengthen_hierarchy()) {
    multigrid_.kept.lessons.needs_sturdy_hierarchy = multigrid_.kept.lessons.needs_fp64 = true;
    note("built a sturdier hierarchy in double precision", ending);
    rebuild("");
    return true;
  }
  if (!may_lengthen_restart()) return false;
  const int longer = attempt_.restart * policy::restart_growth;
  if (basis_fits(longer)) {
    note(fmt::format("went on with a restart length of {}", longer), ending);
    attempt_.restart = longer;
  } else {
    note("went on with bicgstab", ending);
    gmres_tried_ = true;
    attempt_.method = KrylovMethod::bicgstab;
  }
  return true;
}

// GMRES holds two vectors for each step. It may take half of what is free, shared among a node's ranks.
bool Recovery::basis_fits(int restart) const {
  const Vectors& vectors = system_.vectors();
  const MemoryUse& use = vectors.exec.memory();
  const int sharers = vectors.comm.node().size;
  Offset room = vectors.exec.free_bytes() / (vectors.exec.on_host() ? sharers : 1);
  if (use.limit > 0) room = smaller(room, use.limit - use.now);
  return !vectors.comm.any(Offset{2} * (restart - attempt_.restart) * system_.x().bytes() > room / 2);
}

// GMRES and its restart length stay, once they have been found to be needed.
void Recovery::rebuild(const std::string& note) {
  if (!note.empty()) notes_.push_back(note);
  multigrid_.rebuild();
  if (!gmres_tried_ && attempt_.method != KrylovMethod::gmres) attempt_ = multigrid_.first_attempt(config_);
}

void Recovery::note(const std::string& change, const Ending& ending) {
  notes_.push_back(
      fmt::format("{} after {} {} at iteration {}", change,
                  attempt_.method == KrylovMethod::stationary ? "the cycle" : name_of(attempt_.method),
                  symptom(ending.verdict), monitor_.iterations()));
}

}  // namespace cairn
