#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <cmath>
#include <csignal>

#include "drivers/common/output_file.hpp"
#include "drivers/common/progress.hpp"
#include "drivers/io/write.hpp"
#include "tests/io/scratch.hpp"

namespace cairn {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

using Output = ScratchTest;

TEST_F(Output, VectorsAreWrittenInRowOrderAndToTheLastBit) {
  const auto value = [](int column, int row) {
    return std::sin(row + 1.0) * std::pow(10.0, 20 * row - 100 * column);
  };
  const auto rows_of = [](int rank) { return rank == 1 ? 0 : rank + 2; };
  Vectors vectors(2);
  int rows = 0;
  for (int rank = 0; rank < world.size(); ++rank) {
    for (int i = 0; i < rows_of(rank); ++i, ++rows) {
      for (int column = 0; column < 2 && rank == world.rank(); ++column)
        vectors[column].push_back(value(column, rows));
    }
  }
  write_vectors(world, path("x.mtx"), vectors);

  std::ifstream file(path("x.mtx"));
  std::string line;
  std::getline(file, line);
  EXPECT_EQ(line, "%%MatrixMarket matrix array real general");
  std::getline(file, line);
  EXPECT_EQ(line, std::to_string(rows) + " 2");
  int count = 0;
  for (double number = 0; file >> number; ++count) EXPECT_EQ(number, value(count / rows, count % rows));
  EXPECT_EQ(count, 2 * rows);
}

TEST_F(Output, AFullDiskKeepsTheEarlierResultAndEndsEveryRank) {
  const std::string file = save("x.mtx", "earlier");
  // Rank 0's own rows fit, so with several ranks the write fails while others wait to send.
  const Vectors vectors{Array<double>(world.rank() == 0 && world.size() > 1 ? 1 : 50000, 0.125)};
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = refusal_of([&] { write_vectors(world, file, vectors); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(mentions(message, {file, "File too large"}));
  EXPECT_EQ(contents(file), "earlier");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(Output, AFileChangesOnlyAtCommitAndKeepsItsLinkAndMode) {
  const std::string file = save("x.mtx", "earlier");
  on_rank_0([&] {
    fs::permissions(file, fs::perms(0600));
    fs::create_symlink("x.mtx", path("link"));
    OutputFile output(path("link"));
    output.write("later");
    EXPECT_EQ(contents(file), "earlier");
    output.commit();
  });
  EXPECT_EQ(contents(file), "later");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0600));
  EXPECT_EQ(files_in_folder(), 2);
}

TEST_F(Output, TheTrialRefusesBadPathsAndLeavesNothing) {
  on_rank_0([&] {
    EXPECT_TRUE(
        mentions(refusal_of([&] { require_writable(path("absent/x")); }), {"absent/x", "No such file"}));
    EXPECT_TRUE(mentions(refusal_of([&] { require_writable(path("absent/")); }), {"absent/"}));
    EXPECT_TRUE(mentions(refusal_of([&] { require_writable(folder); }), {"Is a directory"}));
    require_writable(path("x"));
    EXPECT_EQ(files_in_folder(), 0);
  });
}

// Shows "a" to "d" at 1, 1.05, 6 and 7 seconds.
void show_steps(std::FILE* stream) {
  const Progress::Clock::time_point start;
  Progress progress(stream, start);
  progress.show("a", start + 1s);
  progress.show("b", start + 1050ms);
  progress.show("c", start + 6s);
  progress.show("d", start + 7s);
}

TEST_F(Output, ProgressInALogIsAFewPlainLines) {
  on_rank_0([&] {
    std::FILE* log = std::fopen(path("log").c_str(), "w");
    show_steps(log);
    std::fclose(log);
  });
  EXPECT_EQ(contents(path("log")), "[6.0 s] c\n");
}

TEST_F(Output, ProgressOnATerminalRewritesOneLineAndErasesIt) {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  if (screen < 0 || grantpt(screen) != 0 || unlockpt(screen) != 0) GTEST_SKIP() << "no pseudo-terminal";
  std::FILE* terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
  show_steps(terminal);
  std::fputs("$", terminal);
  std::fflush(terminal);
  std::string seen;
  for (char c = 0; read(screen, &c, 1) == 1 && c != '$';) seen += c;
  EXPECT_EQ(seen, "\r\x1B[K[1.0 s] a\r\x1B[K[6.0 s] c\r\x1B[K[7.0 s] d\r\x1B[K");
  std::fclose(terminal);
  close(screen);
}

}  // namespace
}  // namespace cairn
