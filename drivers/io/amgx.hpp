// Matrix Market files as AmgX extends them. A comment `%%AMGX` or `%%NVAMG` gives the block size and says
// what follows the entries: the diagonal blocks by rows, b and a guess. Each vector may come after its
// length.
#pragma once

#include "drivers/io/input_file.hpp"
#include "drivers/io/stored.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Whether the comments after the banner hold such a line.
bool has_amgx_line(const InputFile& file);

// Collective. `comm` must outlive the result.
StoredSystem amgx_system(const Comm& comm, const InputFile& file);

}  // namespace cairn
