// An interpolation matrix whose rows are spread like a DistMatrix's.
#pragma once

#include "linalg/dist/halo.hpp"
#include "linalg/sparse/recipe.hpp"

namespace cairn {

// After its own rows it has room for one row for each of that matrix's ghosts.
struct Prolongator {
  Slots slots;
  Columns columns;
};

// Fills the rows of the ghosts of `halo`. Their columns may belong to ranks that are not neighbours;
// P's numbering grows to hold them.
void fetch_ghost_rows(const Halo& halo, Prolongator& P);

// Renumbers P's own rows, which leaves its ghost rows meaningless.
void renumber(const Exec& exec, Prolongator& P, Columns columns);

// P and its transpose between a level and the next.
struct SlotTransfer {
  Prolongator P;  // Numbered with only the columns that its own rows use.
  Transpose R;    // Rows for ghost columns hold this rank's share of other ranks' rows.
  std::shared_ptr<const Halo> halo;
  std::optional<Recipe> recipe;  // Of this rank's R A P, for the pattern that A last had.
};

// The coarse points go to their owners under `coarse`, which is how a level moves onto fewer ranks.
SlotTransfer with_transpose(const Exec& exec, Prolongator P, const Partition& coarse);

}  // namespace cairn
