// Divides a rank's rows into compact subdomains, in which sequential algorithms can run side by side.
#pragma once

#include "linalg/sparse/csr.hpp"

namespace cairn {

// A position is an index into `order`.
struct SubdomainView {
  Span<const Index> order;   // The rows, by subdomain, and ascending within each.
  Span<const Index> place;   // Each row's position.
  Span<const Index> starts;  // Each subdomain's first position, and then the number of rows.

  CAIRN_HD Range<Index> positions(Offset subdomain) const {
    return {starts[subdomain], starts[subdomain + 1]};
  }
  CAIRN_HD Range<Index> around(Index position) const {
    return positions(lower_bound(starts, position + 1) - 1);
  }
  // A column's position if that is among `positions`, or else -1.
  CAIRN_HD Index within(Range<Index> positions, Index column) const {
    const Index position = column < place.size ? place[column] : -1;
    return position >= positions.first && position < positions.last ? position : -1;
  }
};

struct Subdomains {
  Buffer<Index> order;
  Buffer<Index> place;
  Buffer<Index> starts;
  Index largest = 0;

  Offset count() const { return starts.size() - 1; }
  SubdomainView view() const { return {order.view(), place.view(), starts.view()}; }
};

// Seeds are spread over the row order, and each row joins the seed that is fewest couplings away: along
// strong couplings first, so that the lines and planes of an anisotropic problem stay whole, and then along
// any. A cell of more than `most_rows` rows is then cut in row order. Up to that many rows are one subdomain.
Subdomains find_subdomains(const Exec& exec, const Csr& A, Index most_rows);

}  // namespace cairn
