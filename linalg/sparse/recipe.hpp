// R A P again for new values of A. A recipe holds the patterns of R A and R A P and the place of every
// term in them, so no table is searched and no row is sorted. The sums are triple_product's, bit for bit.
#pragma once

#include <optional>

#include "linalg/sparse/spgemm.hpp"

namespace cairn {

// Positions within rows: one byte each if no row is longer than 256, and else two.
struct Places {
  Buffer<std::uint8_t> narrow;
  Buffer<std::uint16_t> wide;
};

struct Recipe {
  Csr left;           // The pattern of R A.
  Csr product;        // The pattern of R A P.
  Places in_left;     // For each row of A and each of its slots in P, a place for each of its entries.
  Places in_product;  // For each entry of R A, a place for each slot in its column's row of P.
  Index longest = 0;  // No row has more entries in the two patterns together.
};

// `product` is R A P. Empty if a row has more than 65536 entries.
std::optional<Recipe> record_recipe(const Exec& exec, const Transpose& R, const Csr& A, const EllMatrix& P,
                                    const Csr& product);

// R, P and the pattern of A must be those of the recipe. The rest is as for triple_product.
Product follow_recipe(const Exec& exec, const Recipe& recipe, const Transpose& R, const Csr& A,
                      Span<const double> norms, const EllMatrix& P, Index first_capacity = 0);

}  // namespace cairn
