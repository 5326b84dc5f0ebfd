#include "drivers/problems/problems.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

namespace cairn {
namespace {

using Entries = std::map<std::pair<Global, Global>, double>;

// The problems as their definitions read, one pair of points at a time.
namespace reference {

double u(std::uint64_t i) {
  std::uint64_t h = (i + 1) * 0x9E3779B97F4A7C15U;
  h = (h ^ (h >> 32)) * 0xD6E8FEB86659FD93U;
  return static_cast<double>((h ^ (h >> 32)) % 16777216) / 16777216;
}

double jump_weight(const Triple& n, const Triple& p, const Triple& q, int axis) {
  int inside = 0;
  for (int d = 0; d < 3; ++d) {
    const double x = ((p[d] + q[d]) / 2.0 + 1) / (n[d] + 1.0);
    inside += x >= 0.1 && x <= 0.9 ? 1 : 0;
  }
  return (inside == 3 ? 1000 : inside == 0 ? 0.01 : 1) * std::pow(n[axis] + 1, 2);
}

double cloud_weight(const Triple& n, const Triple& p, const Triple& q, bool face) {
  const auto coordinate = [&](const Triple& c, int d) {
    return c[d] + u(3 * ((c[0] + 1) + (n[0] + 2) * ((c[1] + 1) + (n[1] + 2) * (c[2] + 1))) + d);
  };
  double d2 = 0;
  for (int d = 0; d < 3; ++d) d2 += std::pow(coordinate(p, d) - coordinate(q, d), 2);
  return face || d2 < 2 ? 1 / (d2 + 0.05) : 0;
}

double weight(const ProblemSpec& spec, const Triple& p, const Triple& q) {
  const int moves = (p[0] != q[0]) + (p[1] != q[1]) + (p[2] != q[2]);
  const int axis = p[0] != q[0] ? 0 : p[1] != q[1] ? 1 : 2;
  if (moves == 0) return 0;
  if (spec.problem == Problem::twenty_seven_point) return 1;
  if (spec.problem == Problem::cloud) return cloud_weight(spec.grid.size, p, q, moves == 1);
  if (moves > 1) return 0;
  return spec.problem == Problem::laplace ? spec.coefficients[axis] : jump_weight(spec.grid.size, p, q, axis);
}

std::map<Triple, Global> number_rank_by_rank(const Grid& grid, int ranks) {
  std::map<Triple, Global> rows;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto [first, n] = grid.box(rank);
    for (Global k = 0; k < n[0] * n[1] * n[2]; ++k) {
      rows.emplace(Triple{first[0] + k % n[0], first[1] + k / n[0] % n[1], first[2] + k / n[0] / n[1]},
                   rows.size());
    }
  }
  return rows;
}

Entries matrix(const ProblemSpec& spec, int ranks) {
  const auto rows = number_rank_by_rank(spec.grid.on(ranks), ranks);
  Entries entries;
  for (const auto& [p, row] : rows) {
    for (int k = 0; k < 27; ++k) {
      const Triple q{p[0] + k % 3 - 1, p[1] + k / 3 % 3 - 1, p[2] + k / 9 - 1};
      const double w = weight(spec, p, q);
      entries[{row, row}] += w;
      if (w != 0 && rows.contains(q)) entries[{row, rows.at(q)}] = -w;
    }
  }
  return entries;
}

}  // namespace reference

// Plays each rank in turn, and checks its size and the order of its entries.
Entries assemble_all(const ProblemSpec& spec, int ranks) {
  const Grid grid = spec.grid.on(ranks);
  Entries entries;
  Global next_row = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const LocalRows A = assemble(grid, rank, stencil_of(spec, grid));
    const ShareSize promised = share_size(spec, rank, ranks);
    EXPECT_EQ(A.first_row, next_row);
    EXPECT_EQ(promised.rows, A.rows());
    EXPECT_TRUE(spec.problem == Problem::cloud || promised.entries == A.entries());
    for (Offset i = 0; i < A.rows(); ++i, ++next_row) {
      for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
        EXPECT_TRUE(k == A.offsets[i] || A.columns[k - 1] < A.columns[k]);
        entries[{next_row, A.columns[k]}] = A.values[k];
      }
    }
  }
  EXPECT_EQ(next_row, (Box{{}, grid.points()}.volume()));
  return entries;
}

TEST(Problems, MatchTheirDefinitionsOnEvenUnevenAndEmptyBoxes) {
  for (const std::string& name : problem_names()) {
    for (const Triple& ranks : {Triple{1, 1, 1}, {2, 2, 2}, {3, 1, 2}, {12, 2, 1}, {1, 1, 9}}) {
      SCOPED_TRACE(name + " on " + testing::PrintToString(ranks));
      const ProblemSpec spec{problem_named(name), {{10, 11, 7}, false, ranks}, {1, 0.5, 0.001}};
      const auto count = static_cast<int>(ranks[0] * ranks[1] * ranks[2]);
      const Entries expected = reference::matrix(spec, count);
      const Entries found = assemble_all(spec, count);
      ASSERT_EQ(found.size(), expected.size());
      for (const auto& [at, value] : expected) ASSERT_NEAR(found.at(at), value, 1e-13 * std::abs(value));
    }
  }
}

// With 4, 14 or 24 points on an axis, faces fall on the edges of the jump.
TEST(Problems, JumpsAndCloudAreSymmetricToTheLastBit) {
  for (const Problem problem : {Problem::jumps, Problem::cloud}) {
    const Entries A = assemble_all({problem, {{24, 14, 4}, false}}, 4);
    for (const auto& [at, value] : A) ASSERT_EQ(value, A.at({at.second, at.first}));
  }
}

TEST(Problems, TheDiagonalFollowsTheWholeGridNotOneBox) {
  const auto diagonal = [](Problem problem, const GridSpec& grid, int ranks) {
    return assemble_all({problem, grid}, ranks).at({0, 0});
  };
  EXPECT_EQ(diagonal(Problem::laplace, {{3, 1, 3}, true, {1, 4, 1}}, 4), 6);
  EXPECT_EQ(diagonal(Problem::laplace, {{3, 1, 3}}, 1), 4);
  EXPECT_EQ(diagonal(Problem::laplace, {{1, 1, 1}}, 1), 6);
  EXPECT_EQ(diagonal(Problem::twenty_seven_point, {{3, 1, 3}}, 1), 8);
  EXPECT_EQ(diagonal(Problem::twenty_seven_point, {{3, 1, 1}}, 1), 2);
}

TEST(Problems, SizesAreKnownWithoutAllocatingOrOverflowing) {
  const auto entries = [](Problem problem, Global n) {
    return share_size({problem, {{n, n, n}}}, 0, 1).entries;
  };
  EXPECT_EQ(entries(Problem::laplace, 256), 117'047'296);
  EXPECT_EQ(entries(Problem::twenty_seven_point, 200), 213'847'192);
  EXPECT_NEAR(entries(Problem::cloud, 200), 101'892'950, 1e5);
  EXPECT_NEAR(entries(Problem::laplace, 1'000'000'000) / 7e27, 1, 1e-6);
}

TEST(Problems, RowsPastThirtyTwoBitsAreNumbered) {
  const Grid grid = GridSpec{{2, 2, 2}, true, {1024, 1024, 1024}}.on(1 << 30);
  const LocalRows A = assemble(grid, (1 << 30) - 1, seven_point(6, {-1, -1, -1}));
  EXPECT_EQ(A.first_row, (Global{1} << 33) - 8);
  EXPECT_EQ(A.columns.front(), A.first_row - 8 * Global{1024} * 1024 + 4);
  EXPECT_EQ(A.columns.back(), A.global_rows - 1);
}

TEST(Problems, GenerateAsksForRoomFirstAndGivesEachRowItsB) {
  const Comm world(MPI_COMM_WORLD);
  const RoomCheck refuse = [](ShareSize share) {
    throw Error(Fault::out_of_memory, std::to_string(share.rows));
  };
  try {
    generate(world, {Problem::laplace, {{100000, 100000, 100000}}}, refuse);
    ADD_FAILURE() << "not refused";
  } catch (const Error& error) {
    EXPECT_EQ(std::stod(error.what()), 1e15);
  }
  const LinearSystem system = generate(world, {.grid = {{3, 4, 5}}, .rhs = RightHandSide::hashed});
  ASSERT_EQ(system.b.size(), 60);
  for (int i = 0; i < 60; ++i) EXPECT_EQ(system.b[i], reference::u(60 * world.rank() + i));
}

TEST(Grid, RanksRunThroughXFirst) {
  const Box box = GridSpec{{4, 5, 6}, true, {2, 3, 4}}.on(24).box(1 + 2 * (2 + 3 * 3));
  EXPECT_EQ(box.first, (Triple{4, 10, 18}));
  EXPECT_EQ(box.extent, (Triple{4, 5, 6}));
}

TEST(Grid, TheDefaultIsTheMostCubicAndAWrongOneIsRefused) {
  EXPECT_EQ(most_cubic(64), (Triple{4, 4, 4}));
  EXPECT_EQ(most_cubic(72), (Triple{3, 4, 6}));
  EXPECT_EQ(most_cubic(7), (Triple{1, 1, 7}));
  EXPECT_EQ(most_cubic(6, {90, 50, 1}), (Triple{3, 2, 1}));
  EXPECT_THROW((GridSpec{{4, 4, 4}, true, {2, 2, 1}}.on(3)), Error);
  EXPECT_THROW((GridSpec{{4, 4, 4}, true, {-1, -1, 3}}.on(3)), Error);
  EXPECT_THROW((GridSpec{{4, 0, 4}}.on(1)), Error);
  EXPECT_THROW((GridSpec{{4, 4, Global{1} << 62}}.on(4)), Error);
}

}  // namespace
}  // namespace cairn
