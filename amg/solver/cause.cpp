#include "amg/solver/cause.hpp"

#include <fmt/format.h>

#include <cmath>

namespace cairn {
namespace {

std::string inconsistency(const System& system, const NullSpace& null_space) {
  return fmt::format(
      "the system is inconsistent, so it has no solution: the matrix is singular, and {:.2e} of b's norm "
      "lies in "
      "its null space. Make b sum to zero {}, or set null-space to constant to leave that part of b out",
      system.null_share(),
      null_space.dimension() == 1 ? "over the connected part whose rows sum to zero"
                                  : "over each connected part whose rows sum to zero");
}

// Empty if nothing suggests that the matrix is singular in a way that the solve has not dealt with.
std::string singularity(const Ending& ending, const NullSpace& null_space, const Multigrid& multigrid) {
  if (null_space.doubtful()) return "The declared null space is not one of this matrix: check it";
  if (null_space.declared() && !multigrid.plan().properties.symmetric) {
    return "A null space is declared for an unsymmetric matrix, so the projected b may have no solution: try "
           "without declaring it";
  }
  const bool unchecked = null_space.dimension() > 0 && !null_space.applies_to_b();
  const bool huge_x =
      ending.verdict == Verdict::rounding && ending.residual.relative() > policy::suspect_rounding;
  if (!unchecked && !huge_x && !multigrid.seems_singular()) return "";
  return "The matrix is singular, or nearly so, and the system may be inconsistent: check the boundary "
         "conditions, or declare the null space";
}

std::string advice(Verdict verdict, const Config& config, const Multigrid& multigrid) {
  const Plan& plan = multigrid.plan();
  if (verdict == Verdict::limit) return "Raise max-iterations, or go on from this x as the guess";
  if (config.krylov == KrylovMethod::pcg && !(plan.properties.symmetric && plan.config.smoother.symmetric()))
    return "PCG needs a symmetric matrix and smoother: set krylov to auto";
  if (config.krylov == KrylovMethod::pcg && verdict == Verdict::breakdown)
    return "The matrix or the cycle is not definite, which PCG needs: set krylov to auto";
  if (config.krylov != KrylovMethod::automatic)
    return "Set krylov to auto, and leave the smoother at its default";
  return "The hierarchy does not suit this matrix: give the block size or the coordinates if it is a system "
         "of "
         "equations, or try another smoother";
}

}  // namespace

const char* symptom(Verdict verdict) {
  switch (verdict) {
    case Verdict::limit:
      return "reached its limit";
    case Verdict::breakdown:
      return "broke down";
    case Verdict::diverged:
      return "diverged";
    case Verdict::slow:
      return "was slow";
    case Verdict::rounding:
      return "reached rounding level";
    default:
      return "stagnated";
  }
}

std::string cause_of(const Ending& ending, const Config& config, const System& system, const SystemMap& map,
                     const Multigrid& multigrid) {
  if (ending.verdict == Verdict::converged) return "";
  if (ending.verdict == Verdict::inconsistent) return inconsistency(system, map.null_space());
  const Residual& residual = ending.residual;
  std::string what = ending.verdict == Verdict::limit
                         ? "the iteration limit was reached"
                         : fmt::format("the iteration {}", symptom(ending.verdict));
  if (residual.relative() <= config.tolerance)
    what += ", and although the residual's norm meets the tolerance, the smallest rows are far from it";
  if (const std::string singular = singularity(ending, map.null_space(), multigrid); !singular.empty())
    return what + ". " + singular;
  if (ending.verdict != Verdict::rounding) return what + ". " + advice(ending.verdict, config, multigrid);
  const double attained =
      larger(residual.relative(), residual.balanced_norm / residual.balanced_b_norm / policy::balanced_slack);
  return fmt::format(
      "the residual is as small as the rounding of x to fp64 allows: set tol to {:.0e} or more",
      std::pow(10, std::ceil(std::log10(2 * attained))));
}

}  // namespace cairn
