// cuSPARSE's kernels, selectable for comparison. They need a CUDA Exec and fewer than 2^31 entries.
#pragma once

#include <memory>

#include "amg/sparse/csr.hpp"

struct cusparseContext;

namespace cairn {

// Set to the Exec's stream.
cusparseContext* sparse_library(const Exec& exec);

// A's offsets in 32 bits, as cuSPARSE wants them beside 32-bit columns.
Buffer<Index> narrow_offsets(const Exec& exec, const Csr& A);

class VendorSpmv {
 public:
  virtual ~VendorSpmv() = default;
  // A x, valid until the next call.
  virtual Span<const double> multiply(Span<const double> x) = 0;
};
// A must outlive the result.
std::unique_ptr<VendorSpmv> make_vendor_spmv(const Exec& exec, const Csr& A);

Csr vendor_product(const Exec& exec, const Csr& A, const Csr& B);

}  // namespace cairn
