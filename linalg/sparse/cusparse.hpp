// cuSPARSE's kernels, selectable for comparison. They need a CUDA Exec and fewer than 2^31 entries.
#pragma once

#include <functional>

#include "linalg/sparse/csr.hpp"

namespace cairn {

// Returns A x, which is valid until the next call.
using ExternalSpmv = std::function<Span<const double>(Span<const double> x)>;

// A must outlive the result.
ExternalSpmv cusparse_spmv(const Exec& exec, const Csr& A);
Csr cusparse_product(const Exec& exec, const Csr& A, const Csr& B);

}  // namespace cairn
