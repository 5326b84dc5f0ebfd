#include "amg/solver/gpu_choice.hpp"

#include <gmock/gmock.h>

#include "cairn/cairn.hpp"
#include "tests/cluster/mock_gpus.hpp"

namespace cairn::tests {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class GpuChoice : public testing::Test {
 protected:
  void SetUp() override { gpus = {}; }
  bool last() const { return world.rank() == world.size() - 1; }
  GpuAssignment automatic() const { return assign_gpu(world, DeviceChoice::automatic); }
  // Whether any rank is told that GPUs idle.
  bool warned() const { return world.any(!map_gpus(world, automatic().ordinal).note.empty()); }

  Comm world{MPI_COMM_WORLD};
};

TEST_F(GpuChoice, RanksTakeTheGpusInTurn) {
  gpus.uuids = {"a", "b"};
  EXPECT_EQ(automatic().ordinal, world.rank() % 2);
  EXPECT_EQ(automatic().note, "");
  EXPECT_FALSE(warned());
  const GpuMap map = map_gpus(world, automatic().ordinal);
  if (world.rank() != 0) return;
  ASSERT_EQ(std::ssize(map.lines), world.size());
  EXPECT_THAT(map.lines.back(), testing::EndsWith(world.size() % 2 == 1 ? ", GPU 0 (a)" : ", GPU 1 (b)"));
}

TEST_F(GpuChoice, TheCallersGpuIsKeptAndSharingItBesideIdleOnesIsReported) {
  gpus.current = 2;
  EXPECT_EQ(automatic().ordinal, 2);
  EXPECT_EQ(warned(), world.size() > 1);
}

TEST_F(GpuChoice, RanksThatEachSeeTheirOwnGpuAsNumberZeroDoNotShare) {
  gpus.uuids = {std::to_string(world.rank()), "spare"};
  gpus.current = 0;
  EXPECT_FALSE(warned());
}

TEST_F(GpuChoice, OneRanksObstacleSendsAllToTheCpuWithItsCause) {
  for (const bool sees_none : {true, false}) {
    gpus = {};
    if (last() && sees_none) gpus = {.uuids = {}, .why_none = "the driver is too old"};
    if (last() && !sees_none) gpus.why_unfit = "it has no memory pools";
    const auto names_cause = HasSubstr(sees_none ? "driver is too old" : "no memory pools");
    EXPECT_EQ(automatic().ordinal, -1);
    EXPECT_THAT(automatic().note, names_cause);
    EXPECT_THAT([&] { assign_gpu(world, DeviceChoice::gpu); }, ThrowsMessage<Error>(names_cause));
    EXPECT_EQ(assign_gpu(world, DeviceChoice::cpu).note, "");
  }
}

TEST_F(GpuChoice, ASolverPassesBothNotesOn) {
  const auto notes = [] {
    return Solver(MPI_COMM_WORLD, Options().set("transport", "mpi")).statistics().notes;
  };
  gpus.current = 0;
  const std::vector<std::string> when_crowded = notes();
  if (world.rank() == 0 && world.size() > 1) {
    EXPECT_THAT(when_crowded, testing::Contains(HasSubstr("share 1 of the 4 GPUs")));
  }
  gpus = {.uuids = {}, .why_none = "the driver is too old"};
  EXPECT_THAT(notes(), testing::ElementsAre("no GPU is used: the driver is too old"));
}

TEST_F(GpuChoice, AnEarlierFailureIsNotTakenForAnObstacle) {
  const auto work = [&] {
    if (last()) throw Error(Fault::bad_input, "a mistyped option");
    automatic();
  };
  EXPECT_THAT([&] { world.collectively(work); }, ThrowsMessage<Error>(testing::StrEq("a mistyped option")));
}

}  // namespace
}  // namespace cairn::tests
