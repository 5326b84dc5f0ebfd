// A device's queue of work, and graphs of it.
#include "linalg/exec/buffer.hpp"
#include "tests/support/backends.hpp"

namespace cairn::tests {
namespace {

TEST(CheckingQueue, DoesNoWorkUntilTheHostWaitsForIt) {
  Ledger ledger;
  const auto exec = make_checking_exec(ledger);
  const std::shared_ptr<std::byte> pinned = exec->message_memory(1, Side::host);
  *pinned = std::byte{0};
  exec->set_bytes(pinned.get(), 1, 1);
  exec->mark();
  exec->set_bytes(pinned.get(), 2, 1);
  EXPECT_EQ(*pinned, std::byte{0});
  exec->wait_for_mark();
  EXPECT_EQ(*pinned, std::byte{1});
  exec->wait();
  EXPECT_EQ(*pinned, std::byte{2});
}

TEST(CheckingQueue, RefusesToWaitOrAllocateInAGraph) {
  Ledger ledger;
  const auto exec = make_checking_exec(ledger);
  EXPECT_THROW(exec->record([&] { exec->wait(); }), std::logic_error);
  EXPECT_THROW(exec->record([&] { Buffer<int>(*exec, 1); }), std::logic_error);
}

using Graphs = OnEachBackend;

TEST_P(Graphs, RunAndAreBookedAtEachReplayAndNotBefore) {
  const auto phase = ledger.open(Phase::solve);
  Buffer<int> values = upload(*exec, std::vector{1, 2, 3, 4});
  const Exec::Replay shift = exec->record([&] {
    for (const int k : below(3)) exec->copy(values.data() + k, values.data() + k + 1, sizeof(int));
  });
  const Exec::Replay twice = exec->record([&] {
    shift();
    shift();
  });
  EXPECT_EQ(download(values), (std::vector{1, 2, 3, 4}));
  EXPECT_EQ(ledger.current().launches, 0);
  twice();
  EXPECT_EQ(download(values), (std::vector{3, 4, 4, 4}));
  EXPECT_EQ(ledger.current().launches, 6);
}

TEST_P(Graphs, AThrowWhileRecordingLeavesTheQueueUsable) {
  Buffer<int> value = upload(*exec, std::vector{5});
  const auto broken = [&] {
    set_zero(*exec, value.span());
    throw Error(Fault::bad_input, "while recording");
  };
  EXPECT_THROW(exec->record(broken)(), Error);
  exec->set_bytes(value.data(), 0xFF, value.bytes());
  EXPECT_EQ(download(value), std::vector{-1});
}

INSTANTIATE_TEST_SUITE_P(All, Graphs, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
