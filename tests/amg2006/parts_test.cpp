// The semi-structured input, from text to matrix. No test here needs a second rank.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>

#include "drivers/amg2006/semi_structured.hpp"
#include "ring_text.hpp"

int try_parts(std::string_view text);

namespace cairn::amg2006 {
namespace {

using testing::HasSubstr;

std::string ring() { return ring_text; }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// A system whose rows are named by part and cell, so that their numbering does not matter.
using Point = std::pair<int, Cell>;
struct Named {
  std::map<std::pair<Point, Point>, double> A;
  std::map<Point, double> b;
  bool operator==(const Named&) const = default;
};

Named named_system(const std::string& text, const Refinement& refinement = {}) {
  const Layout layout(parse_parts(text, "input"), refinement);
  std::vector<Point> points;
  for (int rank = 0; rank < layout.ranks(); ++rank) {
    for (const Patch& patch : layout.patches(rank)) {
      for (const Global n : below(patch.box.cells()))
        points.emplace_back(patch.part, plus(patch.box.low, nth_cell(n, patch.box.size)));
    }
  }
  Named named;
  for (int rank = 0; rank < layout.ranks(); ++rank) {
    const auto [A, b, hints] = assemble(layout, rank, Load::cosine);
    EXPECT_EQ(A.global_rows, std::ssize(points));
    for (const Offset i : below(A.rows())) {
      const Point& row = points.at(A.first_row + i);
      named.b[row] = b[i];
      for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k)
        named.A[{row, points.at(A.columns[k])}] += A.values[k];
    }
  }
  return named;
}

std::string refusal(const std::string& text, const Refinement& refinement = {}) {
  try {
    const Layout layout(parse_parts(text, "input"), refinement);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

const std::string two_rods =
    "GridCreate: 1 2\n"
    "GridSetExtents: 0 (1-) (1+)\n"
    "GridSetExtents: 1 (3-) (3+)\n"
    "GridSetNeighborBox: 0 (2-) (2-) 1 (3-) (3-) [0]\n"
    "StencilCreate: 1 [3]\n"
    "StencilSetEntry: 0 0 [0] 0 4\n"
    "StencilSetEntry: 0 1 [-1] 0 0\n"
    "StencilSetEntry: 0 2 [1] 0 -1\n"
    "GraphSetStencil: 0 0 0\n"
    "GraphSetStencil: 1 0 0\n"
    "MatrixSetValues: 1 (3-) (3+) [1] 0 0 5\n"
    "MatrixSetValues: 1 (3+) (3+) [1] 0 0 6\n";

TEST(Parts, JointsActOneWayZerosAreStoredAndTheLastOverrideWins) {
  const auto [A, b, hints] =
      assemble(Layout(parse_parts(two_rods, "input"), {.refine = {2, 1, 1}}), 0, Load::cosine);
  EXPECT_THAT(A.offsets, testing::ElementsAre(0, 2, 5, 7, 9));
  EXPECT_THAT(A.columns, testing::ElementsAre(0, 1, 1, 0, 2, 2, 3, 3, 2));
  EXPECT_THAT(A.values, testing::ElementsAre(4, -1, 4, 0, -1, 5, -1, 6, 0));
  EXPECT_DOUBLE_EQ(b[1], 4 * std::cos(0.3) - 2 * std::cos(0.6));
}

TEST(Parts, TheRingIsSymmetricAndJoined) {
  const Named system = named_system(ring(), {.refine = {2, 3, 1}});
  EXPECT_EQ(system.b.size(), 144 * 6);
  int across = 0;
  for (const auto& [at, value] : system.A) {
    ASSERT_EQ(system.A.at({at.second, at.first}), value);
    across += at.first.first != at.second.first ? 1 : 0;
  }
  EXPECT_EQ(across, 8 * 4 * 3);  // Eight faces of 4 x 3 cells.
}

TEST(Parts, TheSystemDependsOnlyOnTheProductOfTheRefinements) {
  const Named expected = named_system(ring(), {.refine = {4, 3, 2}});
  EXPECT_TRUE(named_system(ring(), {.ranks = {4, 3, 2}}) == expected);
  EXPECT_TRUE(named_system(ring(), {.blocks = {4, 3, 2}}) == expected);
  const Refinement mixed{.refine = {1, 3, 1}, .ranks = {2, 1, 1}, .blocks = {2, 1, 2}};
  EXPECT_TRUE(named_system(ring(), mixed) == expected);
  const std::string pooled =
      replaced(replaced(ring(), "PoolCreate: 1", "PoolCreate: 3"), "SetPart: 0 1", "SetPart: 2 1");
  EXPECT_EQ(Layout(parse_parts(pooled, "input"), mixed).ranks(), 6);
  EXPECT_TRUE(named_system(pooled, mixed) == expected);
}

TEST(Parts, LineEndsBlanksAndCommentsDoNotMatter) {
  const Named expected = named_system(ring());
  for (const std::string& text : {replaced(ring(), "\n", "\r\n"), replaced(ring(), "\n", "\r"),
                                  replaced(ring(), " ", "\t"), replaced(ring(), "\n", " # why\n  "),
                                  replaced(ring(), ": ", ":"), replaced(ring(), " 23.5", " +2.35E1"),
                                  "\xEF\xBB\xBF" + ring(), ring().substr(0, ring().size() - 1)}) {
    EXPECT_TRUE(named_system(text) == expected) << text;
  }
}

TEST(Parts, KeywordsThatAreNotImplementedAreRefusedByNameAndLine) {
  for (const char* keyword : {"GridSetPeriodic", "GraphAddEntries", "MatrixAddToValues", "MatrixSetSymmetric",
                              "MatrixSetNSSymmetric", "GridAddVariables", "GridSetExtent"}) {
    EXPECT_EQ(refusal(fmt::format("{}\r\n{}: 0 [0]\n", two_rods, keyword)),
              fmt::format("input, line 14: the keyword '{}:' is not implemented", keyword));
  }
}

TEST(Parts, MistakesAreNamed) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"GridCreate: 1 2\n", "", "line 1: 'GridCreate:' must come first"},
      {"GridCreate:", "GridCreate", "line 1: expected a keyword and a colon"},
      {"1 (3-) (3+)\n", "2 (3-) (3+)\n", "line 3: the part must be from 0 to 1, not 2"},
      {"(1-) (1+)", "(1) (1+)", "line 2: each cell index needs"},
      {"(1-) (1+)", "(1-: 1) (1+)", "line 2: a shift after ':'"},
      {"(1-) (1+)", "(2-) (1+)", "line 2: the box ends before it begins"},
      {"(1-) (1+)", "(1-) (2-)", "line 2: the box cannot be cut evenly"},
      {"(1-) (1+)", "(1-) (1+)\nGridSetExtents: 0 (0-) (1+)", "line 3: the box overlaps"},
      {"(2-) (2-)", "(2-) (2+)", "line 4: the two boxes differ in shape"},
      {"(3-) [0]", "(3-) [1]", "line 4: 'GridSetNeighborBox:' with exchanged axes"},
      {"StencilCreate", "GridSetVariables: 0 1 [1]\nStencilCreate",
       "line 5: 'GridSetVariables:' with a type other"},
      {"[0] 0 4", "[0] 0 4,5", "line 6: expected the value, but found '4,5'"},
      {"[0] 0 4", "[0] 0 nan", "line 6: the value must be finite"},
      {"[0] 0 4", "[0] 0", "line 6: expected the value, but the line ends"},
      {"[0] 0 4", "[0] 0 4 5", "line 6: expected the end of the line"},
      {"[3]", "[4]", "entry 3 of stencil 0 has no 'StencilSetEntry:'"},
      {"GraphSetStencil: 1 0 0\n", "", "part 1 has no 'GraphSetStencil:'"},
      {"0 0 6", "0 3 6", "line 12: the stencil of part 1 has no entry 3"},
      {"0 0 6", "0 0 6\nProcessPoolCreate: 2", "part 0 has no 'ProcessPoolSetPart:'"}};
  for (const auto& [from, to, message] : cases) {
    EXPECT_THAT(refusal(replaced(two_rods, from, to), {.ranks = {2, 1, 1}}), HasSubstr(message));
  }
  EXPECT_THAT(refusal(""), HasSubstr("no 'GridCreate:'"));
  EXPECT_THAT(refusal(std::string(max_input_bytes + 1, '\n')), HasSubstr("at most 1 MiB"));
  EXPECT_THAT(refusal(two_rods, {.refine = {1, 2, 1}}), HasSubstr("must be 1 in y"));
  EXPECT_THAT(refusal(ring(), {.refine = {900, 900, 900}}), HasSubstr("the limit is 2^31 - 1"));
}

TEST(Parts, MutatedInputsAreRefusedOrGiveASoundSystem) {
  constexpr int trials = 1500;
  const std::string original = ring();
  const std::string_view alphabet = "0123456789012345+-+- \n#[]():.e";
  std::mt19937 random(2006);
  int built = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = original;
    for (int edit = 0; edit <= trial % 3; ++edit) {
      const std::size_t at = text.find_first_of("0123456789+-", random() % (text.size() - 10));
      text.replace(std::min(at, text.size()), random() % 2, 1, alphabet[random() % alphabet.size()]);
    }
    built += try_parts(text);
  }
  EXPECT_THAT(built, testing::AllOf(testing::Gt(trials / 20), testing::Lt(trials * 19 / 20)));
}

}  // namespace
}  // namespace cairn::amg2006
