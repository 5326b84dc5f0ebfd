// Comm's collectives against MPI's own, and its alarm.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "linalg/dist/comm.hpp"

namespace cairn::tests {
namespace {

class Collectives : public testing::Test {
 protected:
  std::string failure_of(const std::function<void()>& work) const {
    try {
      comm.collectively(work);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  // Long enough that MPI does not send it before it is received.
  void pass_round_ring(std::vector<int>& values) const {
    std::vector<int> in(values.size());
    const auto bytes = std::ssize(values) * Offset{sizeof(int)};
    comm.exchange(
        {{{(rank + size - 1) % size, in.data(), bytes}}, {{(rank + 1) % size, values.data(), bytes}}});
    values = in;
  }

  Ledger ledger;
  Comm comm{MPI_COMM_WORLD, &ledger};
  const int rank = comm.rank();
  const int size = comm.size();
};

TEST_F(Collectives, ReductionsAndGathersAgreeWithMpi) {
  for (MPI_Op op : {MPI_SUM, MPI_MAX, MPI_MIN}) {
    std::vector<Offset> values{rank, 7 - Offset{rank} * rank, scramble(rank)};
    std::vector<Offset> expected(values.size());
    MPI_Allreduce(values.data(), expected.data(), 3, MPI_INT64_T, op, MPI_COMM_WORLD);
    comm.reduce(std::span(values), op);
    EXPECT_EQ(values, expected);
  }
  std::vector<Offset> expected(size);
  std::iota(expected.begin(), expected.end(), 5);
  EXPECT_EQ(comm.gather(5 + rank), expected);
}

TEST_F(Collectives, ASumHasTheSameBitsOnEveryRank) {
  const auto bits = bits_as<Offset>(comm.sum(std::exp(7.3 * rank) * std::sin(rank + 1)));
  EXPECT_THAT(comm.gather(bits), testing::Each(bits));
}

TEST_F(Collectives, NumbersReachRanksThatDoNotExpectThem) {
  const auto tells = [](int from, int to) { return scramble(100 * from + to) % 3 > 0; };
  std::map<int, Offset> out;
  std::map<int, Offset> expected;
  for (const int other : below(size)) {
    if (tells(rank, other)) out[other] = 100 * rank + other;
    if (tells(other, rank)) expected[other] = 100 * other + rank;
  }
  EXPECT_EQ(comm.tell(out), expected);
}

TEST_F(Collectives, SomeRanksWorkAmongThemselves) {
  std::vector<int> members;
  std::vector<Offset> expected(size);
  for (const int other : Range<int>{size > 1 ? 1 : 0, size, 2})
    expected[members.emplace_back(other)] = other + 1;
  const Comm& group = comm.among(members);
  ASSERT_EQ(group.is_member(), expected[rank] != 0);
  if (!group.is_member()) return;
  EXPECT_EQ(group.gather(rank + 1), expected);
  EXPECT_EQ(group.sum(Offset{rank + 1}), std::accumulate(expected.begin(), expected.end(), Offset{0}));
  EXPECT_EQ(group.tell({{members.back(), 1}}).size(), rank == members.back() ? members.size() : 0);
}

TEST_F(Collectives, AFailureAtAnyPointEndsAllRanksAndLeavesNoMessageBehind) {
  for (const int point : below(12)) {
    std::vector<int> values(point % 2 == 0 ? 100000 : 1, rank);
    const auto work = [&] {
      for (const int step : below(12)) {
        if (step == point && rank == point % size)
          throw Error(Fault::bad_input, "at " + std::to_string(step));
        step % 5 == 4 ? comm.checkpoint() : pass_round_ring(values);
      }
    };
    EXPECT_EQ(failure_of(work), "at " + std::to_string(point));
    values.assign(3, 10 * rank);
    pass_round_ring(values);
    EXPECT_THAT(values, testing::Each(10 * ((rank + size - 1) % size)));
  }
}

TEST_F(Collectives, AFailureDoesNotReachBackIntoTheCallBeforeIt) {
  for (const int turn : below(30)) {
    EXPECT_EQ(failure_of([] {}), "");
    const auto work = [&] {
      if (rank >= turn % size) throw Error(Fault::bad_input, std::to_string(rank));
    };
    EXPECT_EQ(failure_of(work), std::to_string(turn % size));
  }
}

TEST_F(Collectives, TheLedgerCountsTheCheckForErrors) {
  const auto phase = ledger.open(Phase::setup);
  comm.collectively([&] { comm.gather(1); });
  Offset collectives = 0;
  for (const LedgerRow& row : ledger.rows()) collectives += row.reductions;
  EXPECT_EQ(collectives, size > 1 ? 2 : 0);
}

}  // namespace
}  // namespace cairn::tests
