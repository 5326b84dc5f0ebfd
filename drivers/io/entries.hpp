// Reading the data lines of a text input in shares.
#pragma once

#include "drivers/io/layout.hpp"
#include "drivers/io/rows.hpp"

namespace cairn {

// The fewest bytes that a line of this form takes, its end included.
Offset shortest_line(LineForm form);

// The entries on the lines that begin in this rank's share of the bytes. Collective.
Array<Entry> read_share(const Comm& comm, const Layout& layout);

// Refuses the first entry that a symmetric file gives in both triangles, or an IJ part twice. The
// search is slow, and is skipped where the caller has seen no repeated position. Collective.
void refuse_clashes(const Comm& comm, const Layout& layout, const OwnedEntries& entries, bool any_repeats);

}  // namespace cairn
