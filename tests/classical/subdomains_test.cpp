// What the coarseners and Gauss-Seidel need of a rank's subdomains.
#include <algorithm>
#include <numeric>

#include "tests/classical/subdomain_owners.hpp"

namespace cairn::tests {
namespace {

// The share of the couplings `stride` rows long that join two subdomains.
double share_cut(const Rows& A, const Owners& owners, int stride) {
  double all = 0;
  double cut = 0;
  for (int i = 0; i < std::ssize(A); ++i) {
    if (!A[i].contains(i + stride)) continue;
    all += 1;
    cut += owners[i] != owners[i + stride] ? 1 : 0;
  }
  return cut / all;
}

class RankSubdomains : public OnEachBackend {
 protected:
  // The first test shows that the host stands for the others.
  Owners on_one_rank(const Rows& A, Index most_rows) {
    const auto host = make_host_exec(ledger);
    return subdomain_owners(tests::distribute(*host, comm, A, Owners(A.size(), 0)), most_rows);
  }
};
INSTANTIATE_TEST_SUITE_P(Classical, RankSubdomains, all_backends, backend_name);

// The chain is too long for its cells to meet, and the last matrix has no couplings at all.
TEST_P(RankSubdomains, HoldEachRowOnceInOrderAndAreTheSameEverywhere) {
  Rows diagonal(70);
  for (const int i : below(70)) diagonal[i][i] = 1;
  const auto host = make_host_exec(ledger);
  for (const auto& [whole, most_rows] : {std::pair{random_matrix(300, 1), 20},
                                         {grid_laplacian(7, 6, 5), 3},
                                         {grid_laplacian(400, 1, 1), 390},
                                         {diagonal, 16}}) {
    const DistMatrix A = distribute(whole, partitions(whole).back());
    const Subdomains subdomains = find_subdomains(*exec, A.local(), most_rows);
    const std::vector<Index> order = download(subdomains.order);
    const std::vector<Index> place = download(subdomains.place);
    const std::vector<Index> starts = download(subdomains.starts);
    for (const Index i : below(A.rows())) EXPECT_EQ(order.at(place[i]), i);
    EXPECT_EQ(starts.back(), A.rows());
    Index largest = 0;
    for (const Offset s : below(subdomains.count())) {
      EXPECT_TRUE(std::is_sorted(order.begin() + starts[s], order.begin() + starts[s + 1]));
      largest = std::max(largest, starts[s + 1] - starts[s]);
    }
    EXPECT_EQ(subdomains.largest, largest);
    EXPECT_LE(largest, most_rows);
    EXPECT_EQ(download(find_subdomains(*host, clone(*host, A.local()), most_rows).order), order);
  }
}

// Runs of 144 consecutive rows would cut every coupling in z.
TEST_P(RankSubdomains, AreCompactInEveryDirection) {
  const Rows A = grid_laplacian(12, 12, 12);
  const Owners owners = on_one_rank(A, 144);
  for (const int stride : {1, 12, 144}) EXPECT_LT(share_cut(A, owners, stride), 0.35) << stride;
}

TEST_P(RankSubdomains, FollowStrongCouplings) {
  Rows A = grid_laplacian(12, 12, 12);
  for (int i = 0; i < std::ssize(A); ++i) {
    for (auto& [j, value] : A[i]) value *= j == i || std::abs(j - i) == 12 ? 100 : 1;
  }
  const Owners owners = on_one_rank(A, 144);
  EXPECT_LT(share_cut(A, owners, 12), 0.05);
  EXPECT_GT(share_cut(A, owners, 1), 0.1);
}

}  // namespace
}  // namespace cairn::tests
