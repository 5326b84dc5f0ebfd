// No command writes over one of its inputs, however the two are named.
#include "tests/cli/program_fixture.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;

constexpr const char* two_rows = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 2\n2 2 4\n";

class NothingLost : public ProgramTest {
 protected:
  void expect_spared(const Words& arguments, const std::string& input) const {
    SCOPED_TRACE(testing::PrintToString(arguments));
    const std::string before = contents(input);
    const auto files = files_in_folder();
    expect_refusal(cairn(arguments), 2, {"would overwrite"});
    EXPECT_EQ(contents(input), before);
    EXPECT_EQ(files_in_folder(), files);
  }
};

TEST_F(NothingLost, NoPartOfAnIjInputIsReplacedOrAdded) {
  save("A.00000", "0 0 0 0\n0 0 2\n");
  const std::string last = save("A.00001", "1 1 1 1\n1 1 4\n");
  for (const char* command : {"solve", "bench", "profile", "tune"}) {
    for (const char* matrix : {"A", "A.00000"}) {
      for (const char* output : {"A.00001", "A.00002", "A"}) {
        expect_spared({command, "--matrix", path(matrix), "--json", path(output)}, last);
      }
    }
  }
  const std::string part = save("x.00000", "0 1\n0 1\n1 1\n");
  expect_spared({"solve", "--matrix", path("A"), "--guess", path("x"), "--out", part}, part);
}

TEST_F(NothingLost, LinksAndOtherSpellingsAreTheSameFile) {
  const std::string matrix = save("A.mtx", two_rows);
  on_rank_0([&] {
    fs::create_symlink("A.mtx", path("soft"));
    fs::create_hard_link(matrix, path("hard"));
    fs::create_directory_symlink(".", path("here"));
    fs::create_symlink("x.mtx", path("dangling"));
  });
  for (const char* name : {"soft", "hard", "here/here/A.mtx", ".//A.mtx"}) {
    expect_spared({"solve", "--matrix", matrix, "--out", path(name)}, matrix);
    expect_spared({"solve", "--matrix", path(name), "--json", matrix}, matrix);
  }
  expect_spared({"solve", "--matrix", matrix, "--out", path("x.mtx"), "--json", path("dangling")}, matrix);
}

TEST_F(NothingLost, EveryInputIsSpared) {
  const std::string matrix = save("A.mtx", two_rows);
  const std::string input = save("input", "{}");
  for (const char* option :
       {"--rhs", "--config", "--machine", "--coordinates", "--near-null-space", "--null-space"}) {
    expect_spared({"solve", "--matrix", matrix, option, input, "--out", input}, input);
  }
  expect_spared({"solve", "--matrix", matrix, "--guess", input, "--json", input}, input);
  expect_spared({"tune", "--matrix", matrix, "--config", input, "--out", input}, input);
}

TEST_F(NothingLost, TheSolutionMayContinueItsGuessButNotReplaceB) {
  const std::string matrix = save("A.mtx", two_rows);
  const std::string x = save("x.mtx", array_text({0, 0}));
  expect_spared({"solve", "--matrix", matrix, "--rhs", x, "--guess", x, "--out", x}, x);
  const std::string dump =
      save("dump.mtx",
           "%%MatrixMarket matrix coordinate real general\n%%AMGX solution\n2 2 2\n1 1 2\n2 2 4\n2\n0\n0\n");
  expect_refusal(cairn({"solve", "--matrix", matrix, "--guess", dump, "--out", dump}), 2, {"holds a matrix"});
  ASSERT_EQ(cairn({"solve", "--matrix", matrix, "--guess", x, "--out", x}).status, 0);
  EXPECT_LT(largest_error(PlainFile(x).values, {0.5, 0.25}), 1e-8);
}

}  // namespace
}  // namespace cairn
