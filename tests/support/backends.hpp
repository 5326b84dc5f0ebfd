// Small matrices, whole on every rank, and one test body for every back end.
#pragma once

#include <gtest/gtest.h>

#include <map>

#include "linalg/dist/dist_matrix.hpp"

namespace cairn::tests {

using Rows = std::vector<std::map<int, double>>;
using Owners = std::vector<int>;  // Each row's rank.

Rows grid_laplacian(int nx, int ny, int nz);
// Diagonally dominant, with a pattern that is not symmetric, rows with no couplings and one long row.
Rows random_matrix(int rows, unsigned seed);

// This rank's rows of A.
DistMatrix distribute(const Exec& exec, const Comm& comm, const Rows& A, const Owners& owners);

class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override;

  // An even partition, and a skewed one in which, from three ranks on, a rank owns nothing.
  std::vector<Owners> partitions(const Rows& A) const;
  DistMatrix distribute(const Rows& A, const Owners& owners) const {
    return tests::distribute(*exec, comm, A, owners);
  }
  // All ranks' owned values, on every rank.
  template <class T>
  std::vector<double> gather(const DistMatrix& A, Span<T> values) const {
    const auto mine = download(*exec, values.first(A.rows()));
    std::vector<double> all(A.partition().total());
    std::copy(mine.begin(), mine.end(), all.begin() + A.partition().first());
    comm.reduce(std::span(all), MPI_SUM);
    return all;
  }

  Ledger ledger;
  Comm comm{MPI_COMM_WORLD};
  std::unique_ptr<Exec> exec;
};

inline const auto all_backends = testing::Values(Backend::host, Backend::checking, Backend::cuda);
std::string backend_name(const testing::TestParamInfo<Backend>& info);

}  // namespace cairn::tests
