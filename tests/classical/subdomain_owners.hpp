// Each row's subdomain, so that the naive references can treat subdomains as ranks.
#pragma once

#include "linalg/sparse/subdomains.hpp"
#include "tests/support/backends.hpp"

namespace cairn::tests {

// Collective. A subdomain is named by its first global row.
inline Owners subdomain_owners(const DistMatrix& A, Index most_rows) {
  const Subdomains subdomains = find_subdomains(A.exec(), A.local(), most_rows);
  const std::vector<Index> order = download(subdomains.order);
  const std::vector<Index> starts = download(subdomains.starts);
  const Global first = A.partition().first();
  std::vector<Global> names(A.partition().total());
  for (const Offset s : below(subdomains.count())) {
    for (const Index n : Range<Index>{starts[s], starts[s + 1]})
      names[first + order[n]] = first + order[starts[s]];
  }
  A.comm().reduce(std::span(names), MPI_SUM);
  return {names.begin(), names.end()};
}

}  // namespace cairn::tests
