// What the strength measure keeps of long rows and of stretched elements.
#include "coarsen/strength.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "relax/across_lines.hpp"
#include "tests/policy/matrices.hpp"

namespace cairn::tests {
namespace {

class StrongCouplings : public OnEachBackend {
 protected:
  // The weight of row i's strong coupling to each point, on every rank.
  Vector strong_row(const Rows& rows, const StrengthOptions& options, Global i) const {
    const Strength S = strong_couplings(distribute(rows, partitions(rows).back()), options);
    const auto starts = download(S.starts);
    const auto degree = download(S.degree);
    const auto strong = download(S.strong);
    const auto weights = download(S.weights);
    const auto ghosts = download(S.A.columns().ghosts);
    const GraphView graph{
        S.group_bits, {starts.data(), std::ssize(starts)}, {degree.data(), std::ssize(degree)}};
    const ColumnView columns{S.A.partition().first(), S.A.rows(), {ghosts.data(), std::ssize(ghosts)}};
    Vector row(rows.size());
    if (columns.owns(i)) {
      for (const Offset k : graph.row(static_cast<Index>(i - columns.first)))
        row[columns.global(strong[k])] += weights[k];
    }
    comm.reduce(std::span(row), MPI_SUM);
    return row;
  }
};

// With few distinct values, some ties fall on the cut.
TEST_P(StrongCouplings, ARowWithTooManyKeepsTheStrongest) {
  constexpr int n = 700;
  constexpr int hub = 350;
  for (const unsigned distinct : {1U, 7U, 100000U}) {
    std::mt19937 random(distinct);
    Rows A(n);
    Vector expected;
    for (const int j : below(n)) {
      A[j][j] = 1024;
      if (j == hub) continue;
      const double weight = 1 + static_cast<double>(random() % distinct) / distinct;
      A[hub][j] = j % 10 == 0 ? 3 : -weight;
      if (j % 10 != 0) expected.push_back(static_cast<float>(weight / 1024));
    }
    Vector kept = strong_row(A, {0.25, 1}, hub);
    for (const int j : below(n))
      EXPECT_TRUE(kept[j] == 0 || kept[j] == static_cast<float>(-A[hub][j] / 1024));
    std::erase(kept, 0.0);
    std::ranges::sort(kept, std::greater());
    std::ranges::sort(expected, std::greater());
    expected.resize(most_strong);
    EXPECT_EQ(kept, expected) << distinct;
  }
}

TEST_P(StrongCouplings, OnStretchedElementsOnlyTheShortDirectionsAreStrong) {
  constexpr int centre = 62;  // Of 5 x 5 x 5 points.
  const auto strong_points = [&](double height, double rise) {
    const Vector row =
        strong_row(trilinear({Vector(6, 1), Vector(6, 1), Vector(6, height)}), {0.25, 1, rise}, centre);
    std::vector<int> steps;
    for (const int j : below(125)) {
      if (row[j] != 0) steps.push_back(j - centre);
    }
    return steps;
  };
  for (const double aspect : {10.0, 1000.0}) {
    EXPECT_EQ(strong_points(1 / aspect, 0).size(), 10) << "the textbook measure is fooled";
    EXPECT_THAT(strong_points(1 / aspect, 2), testing::ElementsAre(-25, 25));
    EXPECT_THAT(strong_points(aspect, 2), testing::ElementsAre(-6, -5, -4, -1, 1, 4, 5, 6));
  }
  EXPECT_EQ(strong_points(1, 2), strong_points(1, 0));
}

// Across lines in z, the sums are the stencil of a bilinear element. With sides of 1 and 10, its positive
// couplings add up to 3.92 / 12 of the negative ones.
TEST_P(StrongCouplings, AcrossLinesOnlyAnAnisotropicLayerRaisesTheThreshold) {
  constexpr int centre = 62;
  const auto at_centre = [&](double width, double height) {
    const Rows rows = trilinear({Vector(6, 1), Vector(6, width), graded(6, height, 1.2 * height)});
    const DistMatrix A = distribute(rows, Owners(rows.size()));
    const Buffer<float> ratios =
        ratios_across_lines(*exec, A.local(), strongest_links(*exec, A.local(), 1.5, true).view());
    const Strength S = strong_couplings(A, {0.25, 1, 2}, ratios.view());
    return std::pair(gather(A, ratios.view())[centre], gather(A, S.degree.view())[centre]);
  };
  using testing::Pair;
  for (const double height : {0.05, 0.001}) {
    EXPECT_THAT(at_centre(1, height), Pair(0, testing::Gt(2)));
    EXPECT_THAT(at_centre(10, height), Pair(testing::DoubleNear(3.92 / 12, 1e-3), 2));
  }
  EXPECT_EQ(at_centre(1, 1).first, HUGE_VAL) << "a cube has no lines";
}

INSTANTIATE_TEST_SUITE_P(All, StrongCouplings, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
