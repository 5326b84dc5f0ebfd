#include "drivers/io/read.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <random>

#include "amg/bindings/thread_scope.hpp"
#include "tests/io/scratch.hpp"

namespace cairn {
namespace {

using Entries = std::map<std::pair<Global, Global>, double>;  // Counted from 0.

constexpr const char* general = "%%MatrixMarket matrix coordinate real general\n";
constexpr const char* symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
constexpr const char* array = "%%MatrixMarket matrix array real general\n";

struct Refusal {
  std::string text;
  std::vector<std::string> names;
};

class Read : public ScratchTest {
 protected:
  void expect_matrix(const std::string& file, Global rows, const Entries& expected) const {
    const LocalRows A = read_system(world, file, {.block_size = 1}).A;
    EXPECT_EQ(A.global_rows, rows);
    EXPECT_EQ(world.sum(A.rows()), rows);
    EXPECT_LE(A.rows(), ceil_div(rows, world.size()));
    std::vector<Entries::value_type> found;
    for (Offset i = 0; i < A.rows(); ++i) {
      for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k)
        found.push_back({{A.first_row + i, A.columns[k]}, A.values[k]});
    }
    EXPECT_EQ(found, std::vector(expected.lower_bound({A.first_row, 0}),
                                 expected.lower_bound({A.first_row + A.rows(), 0})));
  }

  // The last rank owns all rows but the first, so ranks between own none.
  LocalRows skewed_rows(Global rows) const {
    const Global first = std::min(world.rank(), 1);
    const Global end = world.rank() + 1 == world.size() ? rows : 1;
    return {rows, first, Array<Offset>(end - first + 1, 0)};
  }

  void expect_vectors(const std::string& file, const std::vector<std::vector<double>>& expected) const {
    const LocalRows A = skewed_rows(std::ssize(expected[0]));
    Vectors own;
    for (const auto& whole : expected)
      own.emplace_back(whole.begin() + A.first_row, whole.begin() + A.first_row + A.rows());
    EXPECT_EQ(read_vectors(world, file, Role::rhs, A.share()), own);
  }

  std::string matrix_refusal(const std::string& file) const {
    return refusal_of([&] { read_system(world, file, {.block_size = 1}); });
  }
  std::string vector_refusal(const std::string& file) const {
    return refusal_of([&] { read_vectors(world, file, Role::rhs, skewed_rows(3).share()); });
  }
};

// Writes lines as different programs and people do.
class Scribe {
 public:
  explicit Scribe(unsigned seed) : random_(seed), line_end_(pick({"\n", "\r\n", "\r"})) {}

  int below(int count) { return static_cast<int>(random_() % count); }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

  std::string line(const std::vector<std::string>& words) {
    std::string text = pick({"", "", " ", "\t"});
    for (const std::string& word : words) text += word + pick({" ", "\t", "   "});
    text += pick({"", "", "% remark"}) + line_end_;
    return below(5) == 0 ? text + pick({"", "  ", "% 1 1 1", "# note"}) + line_end_ : text;
  }
  std::string entry(Global row, Global column, double value) {
    std::string number = fmt::format(fmt::runtime(pick({"{}", "{:+}", "{:.17e}", "{:.17E}"})), value);
    if (below(2) == 0) std::ranges::replace(number, 'E', 'D');
    return line({std::to_string(row), std::to_string(column), number});
  }
  // Values are sixteenths, so that sums are exact in any order.
  Entries matrix(int rows, bool mirrored) {
    Entries entries;
    for (int k = 0; k < 4 * rows; ++k) {
      const int i = below(rows);
      const int j = below(rows);
      entries[{i, j}] = (below(200) - 100) / 16.0;
      if (mirrored) entries[{j, i}] = entries[{i, j}];
    }
    for (int i = 0; i < rows; ++i) entries[{i, i}] = 1 + below(100);
    return entries;
  }
  void shuffle(std::vector<std::string>& lines) { std::ranges::shuffle(lines, random_); }

 private:
  std::mt19937 random_;
  std::string line_end_;
};

TEST_F(Read, CoordinateFilesInAnyOrderAndSpellingGiveTheirMatrix) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Scribe scribe(seed);
    const int rows = 1 + scribe.below(seed < 10 ? 3 : 30);
    const bool mirrored = seed % 2 == 1;
    const Entries expected = scribe.matrix(rows, mirrored);
    std::vector<std::string> lines;
    for (const auto& [at, value] : expected) {
      auto [i, j] = at;
      if (mirrored && j > i) continue;
      if (mirrored && scribe.below(2) == 0) std::swap(i, j);
      const bool split = scribe.below(4) == 0;
      lines.push_back(scribe.entry(i + 1, j + 1, split ? value - 3 : value));
      if (split) lines.push_back(scribe.entry(i + 1, j + 1, 3));
    }
    scribe.shuffle(lines);
    std::string text = scribe.pick({"", "\xEF\xBB\xBF"});
    text += scribe.line(
        {scribe.pick({"%%MatrixMarket matrix coordinate real", "%%MATRIXMARKET MATRIX COORDINATE REAL"}),
         mirrored ? "symmetric" : "general"});
    text += scribe.line({fmt::format("{0} {0} {1}", rows, lines.size())});
    text += fmt::format("{}", fmt::join(lines, ""));
    if (scribe.below(2) == 0) text.erase(text.find_last_not_of(" \t\r\n") + 1);
    expect_matrix(save("A.mtx", text), rows, expected);
  }
}

TEST_F(Read, SeveralThreadsGiveTheSameMatrixAndTheFirstMistake) {
  const ThreadScope threads(3);
  constexpr int rows = 8000;
  Scribe scribe(1);
  const Entries expected = scribe.matrix(rows, false);
  std::vector<std::string> lines;
  for (const auto& [at, value] : expected) lines.push_back(scribe.entry(at.first + 1, at.second + 1, value));
  scribe.shuffle(lines);
  const auto file = [&] {
    return save("A.mtx",
                fmt::format("{0}{1} {1} {2}\n{3}", general, rows, lines.size(), fmt::join(lines, "")));
  };
  expect_matrix(file(), rows, expected);
  lines[lines.size() / 2] = "1 1 first\n";
  lines.back() = "1 1 second\n";
  EXPECT_TRUE(mentions(matrix_refusal(file()), {"'first'"}));
}

// The file is in the order of its rows, and the mirrors of its last entries lie in the first rows.
TEST_F(Read, SeveralThreadsFindTheMirrorsOfFarEntries) {
  const ThreadScope threads(3);
  constexpr int rows = 12000;
  Entries expected;
  std::string text = fmt::format("{0}{1} {1} {2}\n", symmetric, rows, rows + rows / 2);
  for (int i = 0; i < rows; ++i) {
    for (const int j : {rows - 1 - i, i}) {
      if (j > i) continue;
      expected[{i, j}] = expected[{j, i}] = i + 1;
      text += fmt::format("{} {} {}\n", i + 1, j + 1, i + 1);
    }
  }
  expect_matrix(save("A.mtx", text), rows, expected);
}

TEST_F(Read, ArraysRunDownColumnsAndLoseTheirZeros) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Scribe scribe(seed);
    const int rows = 1 + static_cast<int>(seed);
    const bool mirrored = seed % 2 == 0;
    Entries expected = scribe.matrix(rows, mirrored);
    std::string text = fmt::format("%%MatrixMarket matrix array real {0}\n{1} {1}\n",
                                   mirrored ? "symmetric" : "general", rows);
    for (int j = 0; j < rows; ++j) {
      for (int i = mirrored ? j : 0; i < rows; ++i) text += scribe.line({fmt::to_string(expected[{i, j}])});
    }
    std::erase_if(expected, [](const auto& entry) { return entry.second == 0; });
    expect_matrix(save("A.mtx", text), rows, expected);
  }
}

TEST_F(Read, IjFilesWithAnyNumberOfPartsGiveTheirMatrix) {
  for (int parts = 1; parts <= 7; ++parts) {
    SCOPED_TRACE(parts);
    Scribe scribe(parts);
    const int rows = 5 + scribe.below(20);
    const int base = parts % 3;
    const Entries expected = scribe.matrix(rows, false);
    const std::string prefix = fmt::format("IJ.A{}", parts);
    for (int part = 0, first = 0; part < parts; ++part) {
      const int end = part + 1 == parts ? rows : part == 1 ? first : first + scribe.below(rows - first + 1);
      std::string text = fmt::format("{0} {1} {0} {1}\n", first + base, end - 1 + base);
      for (const auto& [at, value] : expected) {
        if (at.first >= first && at.first < end)
          text += scribe.entry(at.first + base, at.second + base, value);
      }
      save(fmt::format("{}.{:05}", prefix, part), text);
      first = end;
    }
    expect_matrix(path(prefix), rows, expected);
    expect_matrix(path(prefix + ".00000"), rows, expected);
  }
}

TEST_F(Read, AnIjPartAddsToTheRowsOfOtherParts) {
  save("A.00000", "0 0 0 0\n0 0 2\n1 1 0.25\n1 1 0.25\n");
  save("A.00001", "1 1 1 1\n1 1 3\n");
  expect_matrix(path("A"), 2, {{{0, 0}, 2}, {{1, 1}, 3.5}});
}

TEST_F(Read, RepeatsAreSummedInTheOrderOfTheFile) {
  const std::string padding(200, '%');
  const std::string text =
      fmt::format("{0}2 2 5\n2 2 1e20\n{1}\n2 2 1\n{1}\n2 2 -1e20\n{1}\n2 2 4\n1 1 1\n", general, padding);
  expect_matrix(save("A.mtx", text), 2, {{{0, 0}, 1}, {{1, 1}, 4}});
}

TEST_F(Read, NumbersAreReadAsCAndFortranPrintThem) {
  expect_vectors(
      save("b.mtx",
           array +
               std::string(
                   "10 1\n+12.0\n12.\n.12e2\n120e-001\n0.12D+02\n1.2d1\n0.5-100\n-.5+100\n1e-999\n5e-324")),
      {{12, 12, 12, 12, 12, 12, 0.5e-100, -0.5e100, 0, 5e-324}});
  expect_matrix(save("A.mtx", general + std::string("1.0 +1 1\n1.000e+00 01 7")), 1, {{{0, 0}, 7}});
}

TEST_F(Read, VectorsComeInEveryForm) {
  const std::vector<double> b{4, 0, 6};
  expect_vectors(save("b.mtx", array + std::string("3 2\n4\n0\n6\n7\n8\n9\n")), {b, {7, 8, 9}});
  expect_vectors(save("b.mtx", array + std::string("1 3\n4\n0\n6\n")), {b});
  expect_vectors(save("b.mtx", general + std::string("3 2 4\n3 1 6\n1 1 1\n2 2 5\n1 1 3\n")), {b, {0, 5, 0}});
  expect_vectors(save("b.mtx", general + std::string("3 1 0")), {{0, 0, 0}});
  expect_vectors(save("b.mtx", "%%MatrixMarket vector array real general\n3\n4\n0\n6\n"), {b});
  expect_vectors(save("b.mtx", "%%MatrixMarket vector coordinate integer general\n3 2\n3 6\n1 4\n"), {b});
  expect_vectors(save("b.mtx", "%%MatrixMarket matrix array real symmetric\n1 1\n4\n"), {{4}});
  save("b.00000", "0 1\n0 4\n1 0\n");
  save("b.00001", "2 2\n2 6\n");
  expect_vectors(path("b"), {b});
}

TEST_F(Read, AMatrixRefusalNamesTheFileTheLineAndTheCause) {
  const std::string head = general + std::string("3 3 4\n1 1 2\n2 2 2\n% remark\n3 3 2\n");
  const std::vector<Refusal> refusals{
      {"", {"empty"}},
      {" \n\n", {"empty"}},
      {"3 3 3\n1 1 2\n", {"line 1:", "no Matrix Market banner"}},
      {"\x1F\x8B\x08", {"compressed data is cut short"}},
      {"\xFF\xFE%", {"line 1:", "UTF-16"}},
      {"%%MatrixMarket matrix coordinate complex general\n", {"line 1:", "complex"}},
      {"%%MatrixMarket matrix coordinate pattern general\n", {"line 1:", "no values"}},
      {"%%MatrixMarket matrix coordinate real skew-symmetric\n", {"line 1:", "'skew-symmetric'"}},
      {"%%MatrixMarket matrix coordinate real\n1 1 1\n1 1 1\n", {"line 1:", "symmetry is missing"}},
      {general, {"line 1:", "number of rows", "file ends"}},
      {general + std::string("3 4 0\n"), {"line 2:", "square", "3 x 4"}},
      {general + std::string("0 0 0\n"), {"line 2:", "no rows"}},
      {general + std::string("-3 -3 1\n"), {"line 2:", "-3"}},
      {general + std::string("3 3\n1 1 1\n"), {"line 2:", "number of entries"}},
      {general + std::string("3 3 99999999999999999999\n"), {"line 2:", "too large"}},
      {general + std::string("3 3 1000000000000\n1 1 2\n"), {"line 2:", "6000000000000 bytes", "70 bytes"}},
      {general + std::string("3000000000 3000000000 1\n1 1 2\n"), {"line 2:", "3000000000 rows"}},
      {array + std::string("4294967296 4294967296\n1\n"), {"line 2:", "4294967296 x 4294967296"}},
      {array + std::string("2 2\n1 0\n0 1\n"), {"line 3:", "unexpected '0'"}},
      {head, {"line 6:", "3 of the 4"}},
      {head + "3 1", {"line 7:", "a value", "file ends"}},
      {head + "3 1 1\n\n3 2 1\n", {"line 9:", "declares 4", "holds 5"}},
      {head + "3 1 -2,5\n", {"line 7:", "'-2,5'", "point"}},
      {head + "3 1 nan\n", {"line 7:", "not finite"}},
      {head + "3 1 1e999\n", {"line 7:", "not finite"}},
      {head + "3 1 1.5x\n", {"line 7:", "'1.5x'"}},
      {head + "3 1 1e\n", {"line 7:", "'1e'"}},
      {head + "3 1 +-1\n", {"line 7:", "'+-1'"}},
      {head + "3 1 1-2\n", {"line 7:", "'1-2'"}},
      {head + "3 1 \x1B[2J\n", {"line 7:", "'\\x1B[2J'"}},
      {head + "3 1.5 1\n", {"line 7:", "column index", "'1.5'"}},
      {head + "3 1 1 0\n", {"line 7:", "unexpected '0'"}},
      {head + "3 4 1\n", {"line 7:", "column 4", "1 to 3"}},
      {head + "0 1 1\n", {"line 7:", "indices start at 1"}},
      {head + "3 3 -2\n", {"line 7:", "row 3", "zero diagonal"}},
      {general + std::string("3 3 3\r\n1 1 2\r\n3 3 2\r\n2 2 0\r\n"), {"line 5:", "row 2", "zero diagonal"}},
      {general + std::string("3 3 3\n1 1 2\n2 2 2\n3 1 2\n"), {"row 3 has no diagonal"}},
      {general + std::string("3 3 2\n1 1 2\n3 3 2\n"), {"row 2 is empty"}},
      {symmetric + std::string("3 3 7\n1 1 2\n3 2 1\n2 3 1\n1 2 1\n2 1 1\n2 2 2\n3 3 2\n"),
       {"line 5:", "line 4", "one triangle"}}};
  for (const auto& [text, names] : refusals) {
    const std::string message = matrix_refusal(save("A.mtx", text));
    EXPECT_TRUE(message.starts_with(path("A.mtx"))) << message;
    EXPECT_TRUE(mentions(message, names)) << text;
  }
}

TEST_F(Read, AVectorRefusalNamesTheFileTheLineAndTheCause) {
  const std::vector<Refusal> refusals{{array + std::string("2 1\n1\n2\n"), {"line 2:", "2 rows", "has 3"}},
                                      {array + std::string("3 1\n1\n2\ninf\n"), {"line 5:", "not finite"}},
                                      {array + std::string("3 1\n1\n2\n"), {"line 4:", "2 of the 3"}},
                                      {array + std::string("3 0\n"), {"line 2:", "0 columns"}},
                                      {general + std::string("3 1000000000 0\n"), {"line 2:", "1 to 1024"}}};
  for (const auto& [text, names] : refusals)
    EXPECT_TRUE(mentions(vector_refusal(save("b.mtx", text)), names));
  save("b.00000", "0 2\n0 1\n1 1\n");
  EXPECT_TRUE(mentions(vector_refusal(path("b")), {"row 2 has no value"}));
}

TEST_F(Read, AnIjRefusalNamesThePart) {
  save("A.00000", "0 1 0 1\n0 0 2\n1 1 2\n1 2 -1\n");
  EXPECT_TRUE(mentions(matrix_refusal(path("A")), {"A.00000, line 4:", "column 2", "part missing"}));
  save("A.00002", "3 3 3 3\n3 3 2\n");
  EXPECT_TRUE(mentions(matrix_refusal(path("A")), {"A.00001:", "missing"}));
  const std::vector<Refusal> refusals{{"1 2 1 2\n2 2 2\n", {"A.00001, line 1:", "starts at row 1"}},
                                      {"2 2\n2 2\n", {"A.00001, line 1:", "first column"}},
                                      {"2 2 2 9\n2 2 2\n", {"square", "columns 0 to 9"}},
                                      {"2 2 2 2\n2 2 x\n", {"A.00001, line 2:", "'x'"}},
                                      {"2 2 2 2\n2 2 0\n", {"A.00001, line 2:", "row 2 has a zero diagonal"}},
                                      {"2 2 2 2\n2 2 1\n2 2 1\n", {"A.00001, line 3:", "already on line 2"}}};
  for (const auto& [text, names] : refusals) {
    save("A.00001", text);
    EXPECT_TRUE(mentions(matrix_refusal(path("A")), names));
  }
  save("B.00000", "0 2999999999 0 2999999999\n0 0 1\n");
  EXPECT_TRUE(mentions(matrix_refusal(path("B")), {"line 1:", "3000000000 rows"}));
}

TEST_F(Read, WhatIsNotAFileIsRefusedWithoutWaiting) {
  on_rank_0([&] { mkfifo(path("pipe").c_str(), 0600); });
  EXPECT_TRUE(mentions(matrix_refusal(path("pipe")), {"regular file"}));
  EXPECT_TRUE(mentions(matrix_refusal(folder), {"directory"}));
  EXPECT_TRUE(mentions(matrix_refusal(path("absent.mtx")), {"absent.mtx: No such file"}));
}

TEST_F(Read, TheRoomCheckComesBeforeTheEntries) {
  const std::string file = save("A.mtx", symmetric + std::string("12 12 30\nnot an entry\n"));
  const RoomCheck check = [&](ShareSize share) {
    throw Error(Fault::out_of_memory,
                fmt::format("{} rows, {} entries", world.sum(share.rows), world.sum(share.entries)));
  };
  EXPECT_EQ(refusal_of([&] {
              read_system(world, file, {check, 1});
            }),
            file + ", line 2: 12 rows, 48 entries");
}

// Whatever the damage, all ranks reach the outcome that one rank reaches alone.
TEST_F(Read, DamagedFilesHaveOneOutcomeOnAnyNumberOfRanks) {
  const Comm alone(MPI_COMM_SELF);
  const auto outcome = [&](const Comm& comm, const std::string& file) {
    return refusal_of([&] {
      const LocalRows A = read_system(comm, file).A;
      throw Error(Fault::bad_input, fmt::format("read {}", comm.sum(A.entries())));
    });
  };
  int accepted = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Scribe scribe(seed);
    std::string text =
        symmetric + std::string("4 4 7\n1 1 20\n2 1 -1.5\n2 2 20\n3 2 -1.5\n3 3 20\n4 3 -1.5\n4 4 20\n");
    text.replace(45 + scribe.below(static_cast<int>(text.size()) - 45), scribe.below(3),
                 scribe.pick({"", "0", "1", "4", " ", "\n", "\r", "%", "e9", "-", "99999999999"}));
    const std::string file = save("A.mtx", text);
    const std::string expected = outcome(alone, file);
    EXPECT_EQ(outcome(world, file), expected) << text;
    EXPECT_TRUE(expected.starts_with("read ") || expected.starts_with(file)) << expected;
    accepted += expected.starts_with("read ") ? 1 : 0;
  }
  EXPECT_GT(accepted, 10);
  EXPECT_LT(accepted, 190);
}

}  // namespace
}  // namespace cairn
