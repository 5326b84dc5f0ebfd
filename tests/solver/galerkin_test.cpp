// R A P against dense products.
#include "linalg/dist/galerkin.hpp"

#include "coarsen/coarsen.hpp"
#include "interp/interpolation.hpp"
#include "tests/solver/dense.hpp"

namespace cairn::tests {
namespace {

class Galerkin : public OnEachBackend {
 protected:
  // Numbers the coarse points from `base` and puts them on `ranks` ranks.
  static DistMatrix expect_product(const DistMatrix& A, const GalerkinOptions& options, int ranks,
                                   Global base = 0) {
    const Strength S = strong_couplings(A, {0.25, 1});
    Splitting cf = coarsen(S, {}, false);
    cf.partition = Partition(A.comm(), cf.partition.count(), base);
    Prolongator P = interpolate(S, cf, {.method = Interpolation::extended_i, .fp64 = true}, false);
    const Dense whole_P = dense(P);
    SlotTransfer transfer = with_transpose(A, std::move(P), cf.partition.onto(ranks));
    DistMatrix coarse = galerkin(A, row_norms(A.exec(), A.local()).view(), transfer, options);
    EXPECT_LT(distance(dense(coarse), product(transposed(whole_P), product(dense(A), whole_P))), 1e-13);
    EXPECT_EQ(dense(transfer.P), whole_P);
    EXPECT_LE(coarse.partition().owners(), ranks);
    return coarse;
  }

  // Records a recipe for `before` and follows it for other values.
  void expect_recipe_to_agree(const Rows& before, const Owners& owners, const InterpolationOptions& options,
                              Index first_capacity = 0) const {
    Rows after = before;
    for (const int i : below(static_cast<int>(after.size()))) {
      for (auto& [j, value] : after[i]) value *= (i + j) % 7 == 3 && i != j ? 0 : 1e3 + (3 * i + j) % 11;
    }
    const DistMatrix A = distribute(before, owners);
    const DistMatrix B = distribute(after, owners);
    const Strength S = strong_couplings(A, {0.25, 1});
    const Splitting cf = coarsen(S, {}, false);
    SlotTransfer transfer = with_transpose(A, interpolate(S, cf, options, false), cf.partition.onto(2));
    const auto coarse = [&](const DistMatrix& fine, const GalerkinOptions& how) {
      return dense(galerkin(fine, row_norms(*exec, fine.local()).view(), transfer, how));
    };
    const Dense expected = coarse(B, {});
    EXPECT_FALSE(transfer.recipe);
    EXPECT_NE(coarse(A, {.record = true}), expected);
    EXPECT_TRUE(transfer.recipe);
    EXPECT_EQ(coarse(B, {.product = {.first_capacity = first_capacity}}), expected);
  }

  // A hub that is weakly tied to all gives a coarse row of over 256 entries.
  static Rows star() {
    Rows star = grid_laplacian(900, 1, 1);
    for (const int i : Range<int>{1, 900}) star[0][i] = star[i][0] = i == 1 ? -1 : -0.01;
    star[0][0] = 20;
    return star;
  }

  Rows rows = random_matrix(300, 9);
};

TEST_P(Galerkin, MatchesDenseProductsOnAnyPartitionAndOntoFewerRanks) {
  for (const Owners& owners : partitions(rows)) {
    for (const int ranks : {comm.size(), 2, 1}) expect_product(distribute(rows, owners), {}, ranks);
  }
}

// A rank that did not would wait for the new owner's work, and only then do its own.
TEST_P(Galerkin, AllRanksDoTheirOtherWorkWhileRowsAreGathered) {
  const DistMatrix A = distribute(rows, partitions(rows)[0]);
  for (const int ranks : {comm.size(), 2, 1}) {
    int calls = 0;
    expect_product(A, {.while_gathering = [&] { ++calls; }}, ranks);
    EXPECT_EQ(calls, ranks < comm.size() ? 1 : 0) << ranks;
  }
}

TEST_P(Galerkin, OverflowingTablesAndAnUndersizedResultGiveTheSameBits) {
  const DistMatrix A = distribute(rows, partitions(rows)[0]);
  EXPECT_EQ(dense(expect_product(A, {.product = {.first_capacity = 1}}, comm.size())),
            dense(expect_product(A, {}, comm.size())));
}

TEST_P(Galerkin, VeryLongRowsGiveTheSameBitsWhenWholeTeamsTakeThem) {
  constexpr int n = gpu_sizes::long_row + 50;
  Rows hubs = grid_laplacian(n, 1, 1);
  for (const int hub : {300, 301}) {
    for (const int i : below(n)) hubs[hub][i] = hubs[i][hub] = std::abs(i - hub) == 1 ? -1 : -1e-4;
    hubs[hub][hub] = 3;
  }
  const DistMatrix A = distribute(hubs, partitions(hubs)[0]);
  const Strength S = strong_couplings(A, {0.25, 1});
  const Splitting cf = coarsen(S, {}, false);
  SlotTransfer transfer = with_transpose(A, interpolate(S, cf, {}, false), cf.partition);
  const Buffer<double> norms = row_norms(*exec, A.local());
  EXPECT_EQ(comm.max(exec->longest_row), n);
  const Dense by_teams = dense(galerkin(A, norms.view(), transfer, {}));
  exec->longest_row = 0;
  EXPECT_EQ(dense(galerkin(A, norms.view(), transfer, {})), by_teams);
}

TEST_P(Galerkin, CusparseAgrees) {
  expect_product(distribute(rows, partitions(rows).back()), {.product = {ProductKernels::cusparse}},
                 comm.size());
}

TEST_P(Galerkin, ADenseRowGivesADenseCoarseRow) {
  expect_product(distribute(star(), partitions(star())[0]), {}, comm.size());
}

TEST_P(Galerkin, ARecipeGivesTheBitsOfAFullProduct) {
  for (const Owners& owners : partitions(rows)) expect_recipe_to_agree(rows, owners, {});
  expect_recipe_to_agree(rows, partitions(rows)[0], {.max_weights = 7, .fp64 = true});
  expect_recipe_to_agree(rows, partitions(rows)[0], {}, 1);
  expect_recipe_to_agree(star(), partitions(star())[0], {});
}

TEST_P(Galerkin, GlobalIndicesMayPassTwoToThe32) {
  const Global base = (Global{1} << 40) - 100;
  const DistMatrix small = distribute(rows, partitions(rows)[0]);
  std::vector<Global> ghosts = download(small.columns().ghosts);
  for (Global& ghost : ghosts) ghost += base;
  const DistMatrix A(*exec, clone(*exec, small.local()), {{comm, small.rows(), base}, upload(*exec, ghosts)});
  ASSERT_EQ(dense(A), dense(rows));
  expect_product(expect_product(A, {}, comm.size(), (Global{1} << 32) - 20), {}, 1, base);
}

INSTANTIATE_TEST_SUITE_P(All, Galerkin, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
