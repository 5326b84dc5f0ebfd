#include "view.hpp"

namespace cairn::petsc {
namespace {

bool is_ascii(PetscViewer viewer) {
  PetscBool ascii = PETSC_FALSE;
  check(PetscObjectTypeCompare(object(viewer), PETSCVIEWERASCII, &ascii));
  return ascii == PETSC_TRUE;
}

void view_notes(const std::vector<std::string>& notes, PetscViewer viewer) {
  for (const std::string& note : notes) check(PetscViewerASCIIPrintf(viewer, "  note: %s\n", note.c_str()));
}

}  // namespace

void view_hierarchy(const Multigrid& multigrid, PetscViewer viewer) {
  if (!is_ascii(viewer)) return;
  const Statistics all = multigrid.statistics();
  check(PetscViewerASCIIPrintf(viewer, "  Cairn %s on %s\n", build_info().version.c_str(),
                               all.card.empty() ? all.device.c_str() : all.card.c_str()));
  for (const auto& [name, value] : multigrid.options()) {
    check(PetscViewerASCIIPrintf(viewer, "  option %s: %s\n", name.c_str(), value.c_str()));
  }
  check(PetscViewerASCIIPrintf(viewer, "  full setups: %d, updates: %d\n", multigrid.builds(),
                               multigrid.updates()));
  check(PetscViewerASCIIPrintf(viewer, "  grid complexity %.2f, operator complexity %.2f\n",
                               all.grid_complexity, all.operator_complexity));
  check(PetscViewerASCIIPrintf(
      viewer, "  level         rows       nonzeros  ranks  place   method       smoother\n"));
  int depth = 0;
  for (const LevelStatistics& level : all.levels) {
    check(PetscViewerASCIIPrintf(viewer, "  %5d %12lld %14lld %6d  %-7s %-12s %s\n", depth++,
                                 static_cast<long long>(level.rows), static_cast<long long>(level.nonzeros),
                                 level.ranks, level.place.c_str(), level.method.c_str(),
                                 level.smoother.c_str()));
  }
  view_notes(all.notes, viewer);
}

void view_solve(const SolveResult& result, PetscViewer viewer) {
  if (!is_ascii(viewer)) return;
  check(PetscViewerASCIIPrintf(
      viewer, "  last solve: %s in %s precision, %d iterations, relative residual %.2e\n",
      result.krylov.c_str(), result.precision.c_str(), result.iterations, result.relative_residual));
  if (!result.converged)
    check(PetscViewerASCIIPrintf(viewer, "  not converged: %s\n", result.reason.c_str()));
  view_notes(result.notes, viewer);
}

}  // namespace cairn::petsc
