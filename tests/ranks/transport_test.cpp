// Each transport under halos, graphs, failures and whole solves.
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "linalg/dist/mpi_transport.hpp"
#include "linalg/dist/peer_transport.hpp"
#include "linalg/dist/transport_trial.hpp"
#include "tests/solver/systems.hpp"

namespace cairn::tests {
namespace {

class Transports : public OnEachDevice {
 protected:
  // False where ranks cannot be peers.
  bool use_peers(const PeerOptions& options = {}) {
    if (exec->on_host()) return false;
    PeerOffer offer = offer_peer_transport(comm, *exec, options);
    EXPECT_THAT(offer.obstacle, testing::AnyOf("", testing::HasSubstr("Multi-Process Service")));
    if (!offer.transport) return false;
    comm.use_transport(*exec, std::move(offer.transport));
    return true;
  }

  std::vector<int> everyone() const {
    std::vector<int> ranks(comm.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
  }

  // Each owned point's global number plus `shift`, and zeros for the ghosts.
  Buffer<double> numbered(const DistMatrix& A, double shift) const {
    std::vector<double> values(A.columns().size());
    std::iota(values.begin(), values.begin() + A.rows(), static_cast<double>(A.partition().first()) + shift);
    return upload(*exec, values);
  }

  static void expect_ghosts(const DistMatrix& A, const Buffer<double>& x, double shift) {
    const std::vector<double> values = download(x);
    const std::vector<Global> ghosts = download(A.columns().ghosts);
    for (const std::size_t g : below(ghosts.size()))
      EXPECT_EQ(values[A.rows() + g], static_cast<double>(ghosts[g]) + shift);
  }

  // Every ghost gives its owner a 1, so a point gets the number of other ranks whose rows use it.
  void expect_right_halos() const {
    for (const Owners& owners : partitions(rows)) {
      const DistMatrix A = distribute(rows, owners);
      Buffer<double> x = numbered(A, 0.5);
      A.halo().update(x.span());
      expect_ghosts(A, x, 0.5);

      std::vector<std::set<int>> users(rows.size());
      for (const std::size_t i : below(rows.size())) {
        for (const auto& [j, value] : rows[i]) users[j].insert(owners[i]);
      }
      Buffer<std::uint8_t> ones = upload(*exec, std::vector<std::uint8_t>(x.size(), 1));
      A.halo().accumulate(ones.span());
      const std::vector<double> counts = gather(A, ones.view());
      for (const std::size_t i : below(rows.size())) EXPECT_EQ(counts[i], users[i].size());
    }
  }

  Rows rows = random_matrix(2500, 4);
};

TEST_P(Transports, MpiCarriesHalosStagedOrFromDeviceBuffers) {
  expect_right_halos();
  if (GetParam() == Backend::cuda) return;  // This MPI need not be GPU-aware.
  comm.gpu_aware = true;
  expect_right_halos();
}

TEST_P(Transports, PeersCarryHalosAloneOrBesideMpi) {
  for (const PeerOptions& options : {PeerOptions{}, {.ranks_per_node = 2}, {.longest_message = 4096}}) {
    if (!use_peers(options)) GTEST_SKIP() << "these ranks cannot be peers";
    expect_right_halos();
    EXPECT_TRUE(delivers(comm.transport(*exec), comm, *exec, everyone(), 10001));
  }
}

TEST_P(Transports, RanksOnOneDeviceDoNotPollUnasked) {
  if (GetParam() != Backend::checking || comm.size() == 1) GTEST_SKIP() << "it needs ranks on one device";
  const PeerOffer offer = offer_peer_transport(comm, *exec, {.may_share_gpu = false});
  EXPECT_EQ(offer.transport, nullptr);
  EXPECT_THAT(offer.obstacle, testing::HasSubstr("share a GPU"));
}

TEST_P(Transports, TheTrialFindsATransportThatLosesAByte) {
  struct Lossy : MpiTransport {
    using MpiTransport::MpiTransport;
    void send(const Shipment& shipment) override {
      if (comm().rank() == 0)
        shipment.exec.set_bytes(outgoing(shipment), 0, smaller<Offset>(shipment.bytes_out(), 1));
      MpiTransport::send(shipment);
    }
  } lossy(comm);
  EXPECT_TRUE(delivers(comm.transport(*exec), comm, *exec, everyone(), 100));
  EXPECT_EQ(delivers(lossy, comm, *exec, everyone(), 100), comm.size() == 1);
}

TEST_P(Transports, AGraphOfPeersExchangesNewValuesAtEachReplay) {
  if (!use_peers()) GTEST_SKIP() << "these ranks cannot be peers";
  const DistMatrix A = distribute(rows, partitions(rows)[0]);
  ASSERT_TRUE(A.halo().recordable());
  Buffer<double> x(*exec, A.columns().size());
  const Exec::Replay update = exec->record([&] { A.halo().update(x.span()); });
  for (const int turn : below(5)) {
    copy(*exec, numbered(A, turn).view(), x.span());
    update();
    expect_ghosts(A, x, turn);
  }
}

TEST_P(Transports, AFailureInterruptsPeersThatPollAndTheyWorkAfterwards) {
  if (!use_peers()) GTEST_SKIP() << "these ranks cannot be peers";
  const DistMatrix A = distribute(rows, partitions(rows)[0]);
  Buffer<double> x = numbered(A, 0);
  const auto work = [&] {
    for (const int turn : below(6)) {
      if (turn == 3 && comm.rank() == 1) throw Error(Fault::out_of_memory, "rank 1 has failed");
      A.halo().update(x.span());
    }
  };
  EXPECT_THAT([&] { comm.collectively(work); }, testing::ThrowsMessage<Error>("rank 1 has failed"));
  expect_right_halos();
}

TEST_P(Transports, WorkWhileRowsTravelLeavesThemWholeAndMayFail) {
  const DistMatrix A = distribute(rows, partitions(rows)[0]);
  const GlobalRows shared = export_rows(*exec, A.local(), A.columns(), A.halo().shared());
  const auto values = [&](const std::function<void()>& meanwhile) {
    return download(A.halo().send(Toward::ghosts, shared, INT64_MAX, meanwhile).val);
  };
  const Vector expected = values({});
  int calls = 0;
  EXPECT_EQ(values([&] { calls += download(numbered(A, 0)).empty() ? 0 : 1; }), expected);
  EXPECT_EQ(calls, comm.size() > 1 ? 1 : 0);
  if (comm.size() == 1) return;
  const auto fail = [&] {
    if (comm.rank() == 0) throw Error(Fault::out_of_memory, "rank 0 has failed");
  };
  EXPECT_THAT([&] { comm.collectively([&] { values(fail); }); },
              testing::ThrowsMessage<Error>("rank 0 has failed"));
  EXPECT_EQ(values({}), expected);
}

TEST_P(Transports, EachGivesASolveTheSameBits) {
  const std::string aware = GetParam() == Backend::checking ? " gpu-aware-mpi=on" : "";
  for (const std::string words : {"rows-per-rank=0 matrix-format=sliced",
                                  "rows-per-rank=20 matrix-format=sliced", "krylov=gmres cycle=w"}) {
    const Solved by_mpi = solve(grid(), partitions(grid())[0], options(words + " transport=mpi"));
    EXPECT_TRUE(by_mpi.result.converged);
    for (const std::string& other : {" transport=mpi" + aware, std::string(" transport=peer")})
      EXPECT_EQ(solve(grid(), partitions(grid())[0], options(words + other)).x, by_mpi.x);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Transports, all_backends, backend_name);

}  // namespace
}  // namespace cairn::tests
