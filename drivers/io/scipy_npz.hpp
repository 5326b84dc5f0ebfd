// Sparse matrices as scipy.sparse.save_npz writes them: a zip archive of NumPy arrays.
#pragma once

#include "drivers/io/archive.hpp"
#include "drivers/io/stored.hpp"

namespace cairn {

// CSR, CSC, BSR, COO or DIA. A further array named b is the right-hand side. Collective. `comm` must
// outlive the result.
StoredSystem npz_system(const Comm& comm, const std::string& name, const Archive& archive);

}  // namespace cairn
