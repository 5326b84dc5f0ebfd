// How the coarse levels of a weak-scaling study move onto fewer ranks.
#include "amg/solver/policy/placement.hpp"

#include <gtest/gtest.h>

namespace cairn::tests {
namespace {

// The owners of each level, when each is an eighth of the one above it.
std::vector<int> owners_by_level(int ranks, Global rows_per_rank, bool on_host) {
  const Config config = make_config({});
  std::vector<int> owners{ranks};
  for (Global rows = ranks * rows_per_rank / 8; owners.back() > 1; rows /= 8)
    owners.push_back(owners_wanted(config, {rows, 60, owners.back(), on_host}));
  return owners;
}

TEST(CoarseOwners, NoRankTakesTheRowsOfManyRanksOrMoreThanAFewPercentOfItsOwn) {
  for (const int ranks : {2, 8, 27, 512, 10000, 100000}) {
    const Global share = 8000000;
    const std::vector<int> owners = owners_by_level(ranks, share, false);
    Global rows = ranks * share;
    for (std::size_t depth = 1; depth < owners.size(); ++depth) {
      rows /= 8;
      EXPECT_LE(owners[depth], owners[depth - 1]);
      if (owners[depth] == owners[depth - 1]) continue;
      EXPECT_LE(owners[depth - 1], 64 * owners[depth]) << ranks << " ranks, level " << depth;
      EXPECT_LT(rows / owners[depth], share / 50) << ranks << " ranks, level " << depth;
    }
  }
}

TEST(CoarseOwners, FewRanksMoveOnceAndManyInStages) {
  const auto moves = [](int ranks) {
    std::vector<int> owners = owners_by_level(ranks, 8000000, false);
    return std::unique(owners.begin(), owners.end()) - owners.begin() - 1;
  };
  EXPECT_EQ(moves(8), 1);
  EXPECT_GE(moves(10000), 3);
}

TEST(CoarseOwners, ACpuKeepsALevelSpreadLongerThanAGpu) {
  EXPECT_GT(owners_by_level(8, 1000000, true).size(), owners_by_level(8, 1000000, false).size());
}

}  // namespace
}  // namespace cairn::tests
