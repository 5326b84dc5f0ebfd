#include "pc.hpp"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

#include <cmath>

#include "cairn/petsc.h"
#include "view.hpp"

namespace cairn::petsc {
namespace {

// Tight enough for the error of a discretisation, and loose enough for fp64 on most matrices.
constexpr Tolerances in_place_of_a_direct_solver{1e-9, 1000};

struct State {
  OptionValues options;
  bool solves_fully = false;  // It stands in for a direct solver.
  HostColumns coordinates;
  bool has_new_coordinates = false;

  std::unique_ptr<Multigrid> multigrid;  // Null until a setup has succeeded, and after one that failed.
  PetscObjectId matrix_seen = 0;
  PetscObjectState values_seen = 0;
  PetscObjectState pattern_seen = 0;
  bool needs_adjoint = false;  // The running KSP needs apply_transposed to be apply's exact transpose.
  // These are made when first needed, and the solvers only for a matrix that is not symmetric.
  std::optional<bool> symmetric;
  std::unique_ptr<Multigrid> of_transpose;
  std::unique_ptr<Multigrid> of_symmetric_part;
};

State& state_of(PC pc) { return *static_cast<State*>(pc->data); }

void follow_matrix(PC pc, bool same_pattern) {
  State& state = state_of(pc);
  state.of_transpose.reset();
  state.of_symmetric_part.reset();
  state.symmetric.reset();
  std::unique_ptr<Multigrid> multigrid = std::move(state.multigrid);
  if (multigrid && multigrid->options() != state.options) multigrid.reset();
  if (multigrid && same_pattern && !state.has_new_coordinates) {
    multigrid->update(pc->pmat);
  } else {
    if (!multigrid) multigrid = std::make_unique<Multigrid>(PetscObjectComm(object(pc)), state.options);
    multigrid->build(pc->pmat, pc->mat, state.coordinates);
  }
  state.multigrid = std::move(multigrid);
  state.has_new_coordinates = false;
  check(PetscObjectGetId(object(pc->pmat), &state.matrix_seen));
  check(PetscObjectStateGet(object(pc->pmat), &state.values_seen));
  check(MatGetNonzeroState(pc->pmat, &state.pattern_seen));
}

Owned<Mat> transpose_of(Mat A) {
  Mat transpose = nullptr;
  check(MatTranspose(A, MAT_INITIAL_MATRIX, &transpose));
  Owned<Mat> owned(transpose);
  MatNullSpace space = nullptr;
  check(MatGetTransposeNullSpace(A, &space));
  check(MatSetNullSpace(transpose, space));
  check(MatGetNearNullSpace(A, &space));
  check(MatSetNearNullSpace(transpose, space));
  return owned;
}

Owned<Mat> symmetric_part_of(Mat A) {
  Owned<Mat> sum = transpose_of(A);
  check(MatAXPY(sum.get(), 1, A, DIFFERENT_NONZERO_PATTERN));
  check(MatScale(sum.get(), 0.5));
  return sum;
}

// The cycle for A's transpose is not the transpose of the cycle for A. A method that needs the two to match
// gets one symmetric cycle for both.
Multigrid& multigrid_of(PC pc, Orientation orientation) {
  State& state = state_of(pc);
  if (!state.multigrid) follow_matrix(pc, false);  // PETSc does not repeat a setup that failed.
  if (orientation == Orientation::plain && !state.needs_adjoint) return *state.multigrid;
  if (!state.symmetric.has_value()) state.symmetric = state.multigrid->statistics().symmetric;
  if (state.symmetric == true) return *state.multigrid;

  std::unique_ptr<Multigrid>& other = state.needs_adjoint ? state.of_symmetric_part : state.of_transpose;
  if (!other) {
    const Owned<Mat> A = state.needs_adjoint ? symmetric_part_of(pc->pmat) : transpose_of(pc->pmat);
    auto built = std::make_unique<Multigrid>(PetscObjectComm(object(pc)), state.options);
    built->build(A.get(), A.get(), state.coordinates);
    other = std::move(built);
  }
  return *other;
}

// Block Jacobi and fieldsplit can hand down a matrix without rows, which needs no solver.
template <class Work>
PetscErrorCode unless_empty(PC pc, const Work& work, const char* function = __builtin_FUNCTION()) {
  return guarded(
      [&] {
        PetscInt rows = 0;
        check(MatGetSize(pc->pmat, &rows, nullptr));
        if (rows > 0) work();
      },
      function);
}

PetscErrorCode set_up(PC pc) {
  return unless_empty(pc, [&] { follow_matrix(pc, pc->flag == SAME_NONZERO_PATTERN); });
}

void act(PC pc, Orientation orientation, Vec r, Vec z) {
  Multigrid& multigrid = multigrid_of(pc, orientation);
  if (!state_of(pc).solves_fully) return multigrid.apply(r, z);
  const SolveResult result = multigrid.solve(r, z, Guess::zero, in_place_of_a_direct_solver);
  if (!result.converged)
    throw Error(Fault::bad_input, "in place of a direct solver, it did not converge: " + result.reason);
}

PetscErrorCode apply(PC pc, Vec r, Vec z) {
  return unless_empty(pc, [&] { act(pc, Orientation::plain, r, z); });
}

PetscErrorCode apply_transposed(PC pc, Vec r, Vec z) {
  return unless_empty(pc, [&] { act(pc, Orientation::transposed, r, z); });
}

PetscErrorCode before_solve(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return unless_empty(pc, [&] {
    PetscBool needs_adjoint = PETSC_FALSE;
    check(PetscObjectTypeCompareAny(object(ksp), &needs_adjoint, KSPBICG, KSPCGNE, ""));
    state_of(pc).needs_adjoint = needs_adjoint == PETSC_TRUE;
    if (pc->reusepreconditioner == PETSC_FALSE) multigrid_of(pc, Orientation::plain).freshen(pc->pmat);
  });
}

// Only a solve that measures its residual says how good the hierarchy is, and Cairn's own looks after itself.
PetscErrorCode after_solve(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  return unless_empty(pc, [&] {
    PetscBool own = PETSC_FALSE;
    check(PetscObjectTypeCompare(object(ksp), KSPCAIRN, &own));
    if (own == PETSC_TRUE || ksp->normtype == KSP_NORM_NONE || !(ksp->rnorm0 > 0 && ksp->rnorm > 0)) return;
    multigrid_of(pc, Orientation::plain)
        .record_solve(static_cast<int>(ksp->its), std::log10(ksp->rnorm0 / ksp->rnorm));
  });
}

PetscErrorCode set_from_options(PC pc, OptionItems items) {
  return guarded([&] { read_options(items, state_of(pc).options); });
}

PetscErrorCode read_options_under(PC pc, const char* prefix) {
  PetscFunctionBegin;
  PetscOptionsBegin(PetscObjectComm(object(pc)), prefix, "Cairn's options", "PC");
  PetscCall(set_from_options(pc, PetscOptionsObject));
  PetscOptionsEnd();
  PetscFunctionReturn(PetscErrorCode{});
}

PetscErrorCode set_coordinates(PC pc, PetscInt dimension, PetscInt nodes, PetscReal* coordinates) {
  return guarded([&] {
    State& state = state_of(pc);
    state.has_new_coordinates = true;
    state.coordinates = {};
    if (dimension < 2) return;  // A line has no rotations.
    state.coordinates = {nodes,
                         static_cast<int>(dimension),
                         {coordinates, coordinates + std::int64_t{nodes} * dimension},
                         Storage::by_rows};
  });
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return guarded([&] {
    if (state_of(pc).multigrid) view_hierarchy(*state_of(pc).multigrid, viewer);
  });
}

PetscErrorCode reset(PC pc) {
  return guarded([&] { state_of(pc) = {std::move(state_of(pc).options), state_of(pc).solves_fully}; });
}

PetscErrorCode destroy(PC pc) {
  delete &state_of(pc);
  pc->data = nullptr;
  return PetscObjectComposeFunction(object(pc), "PCSetCoordinates_C", nullptr);
}

}  // namespace

PetscErrorCode create_pc(PC pc) {
  return guarded([&] {
    pc->data = new State;
    pc->ops->setup = set_up;
    pc->ops->apply = apply;
    pc->ops->applytranspose = apply_transposed;
    pc->ops->presolve = before_solve;
    pc->ops->postsolve = after_solve;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    check(PetscObjectComposeFunction(object(pc), "PCSetCoordinates_C", set_coordinates));
  });
}

// The program's prefix may be one that its user cannot know, so the options without a prefix count too.
PetscErrorCode create_pc_for_preconditioner(PC pc) {
  return guarded([&] {
    check(create_pc(pc));
    check(read_options_under(pc, nullptr));
  });
}

PetscErrorCode create_pc_for_direct_solver(PC pc) {
  return guarded([&] {
    check(create_pc_for_preconditioner(pc));
    state_of(pc).solves_fully = true;
  });
}

void adopt(PC pc) {
  if (pc->ops->apply == apply) return;
  check(PCSetType(pc, PCCAIRN));
  check(read_options_under(pc, object(pc)->prefix));
}

Multigrid& current_multigrid(PC pc, Orientation orientation) {
  const State& state = state_of(pc);
  PetscObjectState values = 0;
  PetscObjectState pattern = 0;
  check(PetscObjectStateGet(object(pc->pmat), &values));
  check(MatGetNonzeroState(pc->pmat, &pattern));
  PetscObjectId matrix = 0;
  check(PetscObjectGetId(object(pc->pmat), &matrix));
  const bool replaced = matrix != state.matrix_seen;
  if (replaced || values != state.values_seen) follow_matrix(pc, !replaced && pattern == state.pattern_seen);
  return multigrid_of(pc, orientation);
}

}  // namespace cairn::petsc
