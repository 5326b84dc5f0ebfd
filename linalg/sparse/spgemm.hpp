// Sparse products and sums. Rows of the results are sorted by column.
#pragma once

#include "linalg/sparse/ell.hpp"
#include "linalg/sparse/groups.hpp"

namespace cairn {

// cuSPARSE's are used only on a GPU.
enum class ProductKernels { cairn, cusparse };

struct ProductOptions {
  ProductKernels kernels = ProductKernels::cairn;
  Index first_capacity = 0;  // Tests set this low to make the tables overflow.
};

struct Product {
  Csr matrix;
  // For each row, a bound on its terms before they cancelled: the scale of its rounding errors.
  Buffer<double> magnitudes;
};

// R A P, where R transposes P's own rows and P has a row for each column of A. Each row of R A is
// formed in scratch memory and multiplied by P there, so neither R A nor A P is ever stored.
// `norms` are A's row_norms.
Product triple_product(const Exec& exec, const Transpose& R, const Csr& A, Span<const double> norms,
                       const EllMatrix& P, Index columns, const ProductOptions& options);

// `own`, to whose row i are added the rows of `extra` whose key in `targets` is i. The result's
// entries are bounded by `magnitudes`.
Csr add_rows(const Exec& exec, const Csr& own, const Csr& extra, const GroupsView& targets,
             Span<const double> magnitudes);

}  // namespace cairn
