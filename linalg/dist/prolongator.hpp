// An interpolation matrix whose rows are spread like a DistMatrix's.
#pragma once

#include "linalg/dist/dist_matrix.hpp"
#include "linalg/sparse/recipe.hpp"

namespace cairn {

// After its own rows it has room for one row for each of that matrix's ghosts.
struct Prolongator {
  EllMatrix slots;
  Columns columns;
};

// A lumped row has only its first column, which takes the sum of the weights. It leaves the other slots
// alone.
enum class Fetch { whole_rows, lumped_rows };

// Fills the rows of the ghosts of `halo`. Their columns may belong to ranks that are not neighbours; P's
// numbering grows to hold them.
void fetch_ghost_rows(const Halo& halo, Prolongator& P, Fetch what);

// P and its transpose between a level and the next.
struct SlotTransfer {
  Prolongator P;  // With its ghost rows, and numbered with only the columns that it uses.
  Transpose R;    // Of P's own rows. Rows for ghost columns hold this rank's share of other ranks' rows.
  std::shared_ptr<const Halo> halo;
  std::shared_ptr<const Columns> fine;  // The points that P's rows stand for.
  std::optional<Recipe> recipe;         // Of this rank's R A P, for the pattern that A last had.
};

// P's own rows are those of A. The coarse points go to their owners under `coarse`, which is how a level
// moves onto fewer ranks.
SlotTransfer with_transpose(const DistMatrix& A, Prolongator P, const Partition& coarse);

}  // namespace cairn
