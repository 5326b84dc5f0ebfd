// Matrices and vectors from the lines of Matrix Market and hypre IJ files. `comm` must outlive the results.
#pragma once

#include "drivers/io/entries.hpp"

namespace cairn {

// `amend` may change the entries that this rank has read, before they go to their rows. A caller that
// gives it must itself refuse more rows than the file can hold.
StoredSystem text_system(const Comm& comm, const Layout& layout,
                         const std::function<void(Array<Entry>&)>& amend = {});

// A single row of `expected_rows` values is one vector.
StoredVectors text_vectors(const Comm& comm, const Layout& layout, Global expected_rows);

}  // namespace cairn
