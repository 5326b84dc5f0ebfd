// The classical coarseners against naive ones, and against what the papers promise of them.
#include "amg/solver/policy/classical.hpp"
#include "tests/classical/naive_coarsening.hpp"
#include "tests/classical/subdomain_owners.hpp"

namespace cairn::tests {
namespace {

constexpr double theta = 0.25;
constexpr std::array methods{Coarsening::pmis, Coarsening::hmis, Coarsening::falgout, Coarsening::cljp,
                             Coarsening::ruge_stueben};

// Its fine points are often coupled.
Rows denser_random_matrix(int rows) {
  Rows A = random_matrix(rows, 3);
  const Rows more = random_matrix(rows, 5);
  for (const int i : below(rows)) A[i].insert(more[i].begin(), more[i].end());
  return A;
}

class Coarseners : public OnEachBackend {
 protected:
  naive::Points coarse_points(const Rows& whole, const Owners& owners, Coarsening method, bool twice = false,
                              int subdomain_rows = 4096) const {
    const DistMatrix A = distribute(whole, owners);
    const Splitting cf =
        coarsen(strong_couplings(A, {theta, 1}), {method, Aggression::twice, subdomain_rows}, twice);
    const std::vector<double> kinds = gather(A, cf.kinds.view());
    naive::Points points;
    for (int i = 0; i < std::ssize(kinds); ++i) {
      if (static_cast<int>(kinds[i]) == coarse_point) points.insert(i);
    }
    return points;
  }
};
INSTANTIATE_TEST_SUITE_P(Classical, Coarseners, all_backends, backend_name);

TEST_P(Coarseners, ChooseThePointsThatNaiveOnesDo) {
  for (const Rows& A :
       {random_matrix(200, 1), random_matrix(90, 2), grid_laplacian(6, 5, 6), grid_laplacian(1, 1, 1)}) {
    const naive::Graph S = naive::strength(A, theta);
    for (const Owners& owners : partitions(A)) {
      for (const Coarsening method : methods) {
        SCOPED_TRACE(testing::Message() << A.size() << " rows, method " << static_cast<int>(method));
        EXPECT_EQ(coarse_points(A, owners, method), naive::coarsen(method, S, owners));
        EXPECT_EQ(coarse_points(A, owners, method, true), naive::coarsen_twice(method, S, owners));
      }
    }
  }
}

// On the host, a rank is one subdomain however large.
TEST_P(Coarseners, TreatSubdomainsAsRanks) {
  constexpr int most_rows = 60;
  for (const Rows& A : {denser_random_matrix(250), grid_laplacian(7, 6, 6)}) {
    const naive::Graph S = naive::strength(A, theta);
    const Owners ranks = partitions(A).back();
    const Owners owners = exec->on_host() ? ranks : subdomain_owners(distribute(A, ranks), most_rows);
    for (const Coarsening method : {Coarsening::hmis, Coarsening::falgout, Coarsening::ruge_stueben}) {
      SCOPED_TRACE(testing::Message() << A.size() << " rows, method " << static_cast<int>(method));
      EXPECT_EQ(coarse_points(A, ranks, method, false, most_rows), naive::coarsen(method, S, owners));
    }
  }
}

TEST_P(Coarseners, CljpAndFalgoutGiveCoupledFinePointsACommonCoarseOne) {
  const Rows A = denser_random_matrix(300);
  const naive::Graph S = naive::strength(A, theta);
  for (const Coarsening method : {Coarsening::cljp, Coarsening::falgout}) {
    const naive::Points coarse = coarse_points(A, partitions(A)[0], method);
    int pairs = 0;
    for (int i = 0; i < std::ssize(S); ++i) {
      for (const int j : S[i]) {
        if (coarse.contains(i) || coarse.contains(j) || S[j].empty()) continue;
        EXPECT_TRUE(naive::meet(S[i], S[j], coarse)) << i << " and " << j;
        ++pairs;
      }
    }
    EXPECT_GT(pairs, 20);
  }
}

TEST_P(Coarseners, RugeStuebenMakesACheckerboardOfAGridWithoutCopyingItsGraph) {
  const Rows A = grid_laplacian(5, 7, 5);
  ledger.reset();
  const naive::Points coarse = coarse_points(A, Owners(A.size(), 0), Coarsening::ruge_stueben);
  EXPECT_GE(coarse.size(), A.size() / 2);
  for (const int i : coarse) EXPECT_EQ(i % 2, *coarse.begin() % 2);  // Every extent is odd.

  Offset copied = 0;
  for (const LedgerRow& row : ledger.rows())
    copied += row.stage == "coarsening" || row.stage == "copies" ? row.bytes_to_host : 0;
  EXPECT_LT(copied, std::ssize(A));
}

TEST(Coarsening, CljpTakesOverFromASlowRugeStuebenPass) {
  const auto after_keeping = [](double share, Coarsening method) {
    const Plan plan{.config = {.coarsening = {method}}};
    return classical_settings(plan, {{100}, {std::lround(100 * share)}}).coarsening.method;
  };
  EXPECT_EQ(after_keeping(0.74, Coarsening::falgout), Coarsening::falgout);
  EXPECT_EQ(after_keeping(0.75, Coarsening::hmis), Coarsening::cljp);
  EXPECT_EQ(after_keeping(0.9, Coarsening::pmis), Coarsening::pmis);
}

}  // namespace
}  // namespace cairn::tests
