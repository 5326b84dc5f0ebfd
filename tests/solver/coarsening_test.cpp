// Strength, PMIS and the distance-two set against serial references.
#include <algorithm>
#include <numeric>

#include "coarsen/distance_two.hpp"
#include "coarsen/pmis.hpp"
#include "tests/classical/naive_coarsening.hpp"
#include "tests/solver/dense.hpp"

namespace cairn::tests {
namespace {

using naive::Graph;
using naive::Points;

Points coarse_points(const Vector& kinds) {
  Points coarse;
  for (const int i : below(static_cast<int>(kinds.size()))) {
    if (kinds[i] == static_cast<int>(coarse_point)) coarse.insert(i);
  }
  return coarse;
}

Points within_two(const Graph& S, int i) {
  Points near = S[i];
  for (const int j : S[i]) near.insert(S[j].begin(), S[j].end());
  return near;
}

// On a symmetric graph, the parallel rounds pick what a greedy pass in order of priority picks.
Points greedy_distance_two(const Graph& S) {
  std::vector<int> order(S.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [](int a, int b) { return priority(0, a) > priority(0, b); });
  Points coarse;
  for (const int i : order) {
    if (std::ranges::none_of(within_two(S, i), [&](int j) { return coarse.contains(j); })) coarse.insert(i);
  }
  return coarse;
}

using Splittings = OnEachBackend;

TEST_P(Splittings, StrongCouplingsAndTheirWeightsMatchTheDefinitionForEitherSign) {
  Rows rows = random_matrix(200, 3);
  const Graph expected = naive::strength(rows, 0.5);
  for (std::size_t i = 0; i < rows.size(); i += 3) {
    for (auto& [j, value] : rows[i]) value = -value;
  }
  for (const Owners& owners : partitions(rows)) {
    const Strength S = strong_couplings(distribute(rows, owners), {0.5, 1});
    const auto starts = download(S.starts);
    const auto degree = download(S.degree);
    const auto strong = download(S.strong);
    const auto weights = download(S.weights);
    const auto ghosts = download(S.A.columns().ghosts);
    const GraphView graph{
        S.group_bits, {starts.data(), std::ssize(starts)}, {degree.data(), std::ssize(degree)}};
    const ColumnView columns{S.A.partition().first(), S.A.rows(), {ghosts.data(), std::ssize(ghosts)}};
    for (const Index local : below(S.A.rows())) {
      const auto i = static_cast<int>(columns.global(local));
      Points found;
      for (const Offset k : graph.row(local)) {
        const auto j = static_cast<int>(columns.global(strong[k]));
        found.insert(j);
        EXPECT_FLOAT_EQ(weights[k], -rows[i][j] / rows[i][i]);
      }
      EXPECT_EQ(found, expected[i]);
    }
  }
}

TEST_P(Splittings, ADominantRowHasNoStrongCouplingsAndALongOneALimitedNumber) {
  Rows rows(400);
  for (const int i : below(400)) rows[i] = {{0, -1}, {i, i % 2 == 0 ? 10.5 : 9.5}};
  for (const int j : below(400)) rows[0][j] = j == 0 ? 400 : -1;
  const Strength S = strong_couplings(distribute(rows, partitions(rows)[0]), {});
  const Vector degree = gather(S.A, S.degree.view());
  for (const int i : below(400)) EXPECT_EQ(degree[i], i == 0 ? most_strong : i % 2);
}

TEST_P(Splittings, AVeryLongRowKeepsItsStrongestCouplings) {
  constexpr int n = gpu_sizes::long_row + 50;
  Rows rows(n);
  for (const int i : below(n)) {
    rows[i][i] = 1;
    rows[0][i] = i == 0 ? n : (i % 16 == 1 ? -1.5 : -1);
  }
  const Strength S = strong_couplings(distribute(rows, Owners(n)), {});
  if (S.A.rows() == 0) return;
  ASSERT_EQ(download(S.degree)[0], most_strong);
  const std::vector<Index> strong = download(S.strong);
  Points kept;
  for (const int e : below(most_strong)) kept.insert(strong[e << S.group_bits]);
  EXPECT_EQ(std::ssize(kept), most_strong);
  for (int j = 1; j < n; j += 16) EXPECT_TRUE(kept.contains(j)) << j;
}

TEST_P(Splittings, PmisDoesNotDependOnThePartition) {
  const Rows rows = random_matrix(300, 7);
  const Points expected = naive::coarsen(Coarsening::pmis, naive::strength(rows, 0.25), Owners(rows.size()));
  ASSERT_GT(expected.size(), 30);
  for (const Owners& owners : partitions(rows)) {
    const DistMatrix A = distribute(rows, owners);
    EXPECT_EQ(coarse_points(gather(A, pmis(strong_couplings(A, {0.25, 1})).kinds.view())), expected);
  }
}

TEST_P(Splittings, TheDistanceTwoSetIsTheGreedyOneOnASymmetricGraph) {
  const Rows rows = grid_laplacian(9, 7, 6);
  for (const Owners& owners : partitions(rows)) {
    const DistMatrix A = distribute(rows, owners);
    EXPECT_EQ(coarse_points(gather(A, distance_two_set(strong_couplings(A, {})).kinds.view())),
              greedy_distance_two(naive::strength(rows, 0.25)));
  }
}

TEST_P(Splittings, OnAnyGraphEveryFinePointIsWithinTwoOfTheSet) {
  const Rows rows = random_matrix(300, 11);
  const Graph S = naive::strength(rows, 0.5);
  const DistMatrix A = distribute(rows, partitions(rows).back());
  const Points coarse =
      coarse_points(gather(A, distance_two_set(strong_couplings(A, {0.5, 1})).kinds.view()));
  EXPECT_LT(coarse.size(), 150);
  for (const int i : below(300)) {
    const bool covered = std::ranges::any_of(within_two(S, i), [&](int j) { return coarse.contains(j); });
    EXPECT_TRUE(covered || coarse.contains(i) || S[i].empty()) << i;
  }
}

TEST_P(Splittings, RanksThatFinishAloneCoverEveryPointAndConflictOnlyAcrossTheirBoundaries) {
  const Rows rows = grid_laplacian(9, 7, 8);
  const Graph S = naive::strength(rows, 0.25);
  const Owners owners = partitions(rows)[0];
  const DistMatrix A = distribute(rows, owners);
  const Strength strength = strong_couplings(A, {});
  const Points near = coarse_points(gather(A, pmis(strength, 1).kinds.view()));
  const Points far = coarse_points(gather(A, distance_two_set(strength, 1).kinds.view()));
  for (const int i : below(static_cast<int>(rows.size()))) {
    EXPECT_TRUE(near.contains(i) || std::ranges::any_of(S[i], [&](int j) { return near.contains(j); })) << i;
    EXPECT_TRUE(std::ranges::any_of(within_two(S, i), [&](int j) { return far.contains(j); })) << i;
    for (const int j : S[i]) {
      if (owners[i] != owners[j]) continue;
      EXPECT_FALSE(near.contains(i) && near.contains(j));
      EXPECT_FALSE(far.contains(i) && far.contains(j));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, Splittings, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
