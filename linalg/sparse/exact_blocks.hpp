// The fp64 product with a CSR matrix that consists of whole blocks. It reads the values where they are, with
// one index per block, which saves nearly a third of the bytes.
#pragma once

#include "linalg/sparse/operator.hpp"

namespace cairn {

// A times `scale`. `pattern` is that of A's blocks of `size` by `size`.
Operator exact_blocks(const Exec& exec, std::shared_ptr<const Csr> A, Csr pattern, int size, double scale);

}  // namespace cairn
