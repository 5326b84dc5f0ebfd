#include "ksp.hpp"

#include <petsc/private/kspimpl.h>

#include <algorithm>
#include <cmath>

#include "pc.hpp"
#include "view.hpp"

namespace cairn::petsc {
namespace {

constexpr PetscInt most_iterations = 1'000'000'000;  // That the option max-iterations takes.

using LastSolve = std::optional<SolveResult>;
LastSolve& last_solve(KSP ksp) { return *static_cast<LastSolve*>(ksp->data); }

PC adopted_pc(KSP ksp) {
  PC pc = nullptr;
  check(KSPGetPC(ksp, &pc));
  adopt(pc);
  return pc;
}

double residual_norm(KSP ksp, Mat A) {
  Vec r = nullptr;
  PetscReal norm = 0;
  check(VecDuplicate(ksp->vec_rhs, &r));
  const Owned<Vec> owner(r);
  check(KSP_MatMult(ksp, A, ksp->vec_sol, r));
  check(VecAXPY(r, -1, ksp->vec_rhs));
  check(VecNorm(r, NORM_2, &norm));
  return norm;
}

// Monitors hear of the iterations after the solve. The last norm is that of the true residual.
void replay(KSP ksp, const SolveResult& result, double first_norm, double b_norm) {
  for (int k = 0; k <= result.iterations; ++k) {
    ksp->its = k;
    if (k == result.iterations) {
      ksp->rnorm = result.relative_residual * b_norm;
    } else {
      ksp->rnorm = k == 0 ? first_norm : result.history.at(k - 1) * b_norm;
    }
    check(KSPLogResidualHistory(ksp, ksp->rnorm));
    check(KSPMonitor(ksp, k, ksp->rnorm));
  }
}

KSPConvergedReason reason_for(KSP ksp, const SolveResult& result) {
  if (result.converged) return ksp->rnorm < ksp->abstol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
  return result.iterations >= ksp->max_it ? KSP_DIVERGED_ITS : KSP_DIVERGED_BREAKDOWN;
}

PetscErrorCode solve(KSP ksp) {
  return guarded([&] {
    PC pc = adopted_pc(ksp);
    Mat A = nullptr;
    Mat P = nullptr;
    check(PCGetOperators(pc, &A, &P));
    if (A != P)
      throw Error(
          Fault::bad_input,
          "-ksp_type cairn needs Amat and Pmat to be one matrix: use a PETSc KSP with -pc_type cairn");

    PetscReal b_norm = 0;
    check(VecNorm(ksp->vec_rhs, NORM_2, &b_norm));
    if (!std::isfinite(b_norm)) {  // A nonlinear solver or a time stepper can recover from this.
      ksp->its = 0;
      ksp->reason = KSP_DIVERGED_NANORINF;
      return;
    }
    if (b_norm == 0) {  // Also for a matrix without rows.
      check(VecSet(ksp->vec_sol, 0));
      replay(ksp, {}, 0, 0);
      ksp->reason = KSP_CONVERGED_ATOL;
      return;
    }
    const Guess guess = ksp->guess_zero == PETSC_TRUE ? Guess::zero : Guess::given;
    const bool watched = ksp->numbermonitors > 0 || ksp->res_hist != nullptr;
    const double first_norm = guess == Guess::given && watched ? residual_norm(ksp, A) : b_norm;
    const Tolerances tolerances{std::min(1.0, std::max(ksp->rtol, ksp->abstol / b_norm)),
                                static_cast<int>(std::min(ksp->max_it, most_iterations))};

    Multigrid& multigrid = current_multigrid(
        pc, ksp->transpose_solve == PETSC_TRUE ? Orientation::transposed : Orientation::plain);
    const SolveResult& result =
        last_solve(ksp).emplace(multigrid.solve(ksp->vec_rhs, ksp->vec_sol, guess, tolerances));
    const double projected_b_norm =
        b_norm * std::sqrt(std::max(0.0, 1 - result.null_space_share * result.null_space_share));
    replay(ksp, result, first_norm, projected_b_norm);
    ksp->reason = reason_for(ksp, result);
  });
}

PetscErrorCode set_up(KSP ksp) {
  return guarded([&] { adopted_pc(ksp); });
}

PetscErrorCode build_solution(KSP ksp, Vec room, Vec* solution) {
  return guarded([&] {
    if (room != nullptr) check(VecCopy(ksp->vec_sol, room));
    if (solution != nullptr) *solution = room != nullptr ? room : ksp->vec_sol;
  });
}

PetscErrorCode view(KSP ksp, PetscViewer viewer) {
  return guarded([&] {
    if (const LastSolve& last = last_solve(ksp)) view_solve(*last, viewer);
  });
}

PetscErrorCode destroy(KSP ksp) {
  delete &last_solve(ksp);
  ksp->data = nullptr;
  return PetscErrorCode{};
}

}  // namespace

PetscErrorCode create_ksp(KSP ksp) {
  return guarded([&] {
    ksp->data = new LastSolve;
    ksp->ops->setup = set_up;
    ksp->ops->solve = solve;
    ksp->ops->view = view;
    ksp->ops->destroy = destroy;
    ksp->ops->buildsolution = build_solution;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 2));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 1));
    adopted_pc(ksp);
  });
}

}  // namespace cairn::petsc
