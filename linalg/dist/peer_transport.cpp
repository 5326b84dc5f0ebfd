#include "linalg/dist/peer_transport.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "linalg/dist/mailboxes.hpp"
#include "linalg/dist/mpi_transport.hpp"
#include "linalg/dist/transport_trial.hpp"
#include "linalg/exec/shared_memory.hpp"

namespace cairn {
namespace {

static_assert(MailboxLayout::most_summands == Transport::most_summands);

constexpr Offset most_mailbox_bytes = Offset{64} << 20;  // On each rank.
// Over all the ranks on a device. They leave most of it to the kernels that they wait for.
constexpr int most_polling_teams = 2048;
constexpr double trial_patience_seconds = 5;

// What peers tell each other.
struct Introduction {
  SharedName name;
  bool has_block;
};

// Collective. What each of the peers says.
template <class T>
std::map<int, std::vector<T>> tell_peers(const Comm& comm, const std::vector<int>& peers, const T& own) {
  std::map<int, std::vector<T>> told;
  for (const int rank : peers) told[rank] = {own};
  return comm.deliver(told);
}

class PeerTransport final : public MpiTransport {
 public:
  PeerTransport(const Comm& comm, const Exec& exec, std::vector<int> ranks, Offset longest_message)
      : MpiTransport(comm),
        exec_(exec),
        ranks_(std::move(ranks)),
        status_(exec.message_memory(sizeof(int), Side::host)) {
    const auto peers = static_cast<int>(ranks_.size());
    const Offset longest = smaller(longest_message, most_mailbox_bytes / 2 / peers);
    post_.layout = {peers, static_cast<int>(ceil_div(longest, MailboxLayout::chunk_bytes))};
    post_.self = peer_of(comm.rank());
    post_.status = new (status_.get()) int{0};
  }

  // Collective. Returns what stands in this rank's way, if anything. `sharers` counts the peers on its
  // device.
  std::string connect(int sharers) {
    post_.most_teams = most_polling_teams / sharers;
    const SharedBlock own = make_shared_block(exec_, post_.layout.bytes());
    const auto greetings = tell_peers(comm(), ranks_, Introduction{own.name, own.data != nullptr});
    for (const auto& [rank, greeting] : greetings) {
      if (!greeting[0].has_block) return "a GPU's memory cannot be shared";
      blocks_.push_back(
          rank == comm().rank() ? own.data : map_shared_block(exec_, greeting[0].name, post_.layout.bytes()));
      if (!blocks_.back()) return "a rank cannot map the memory of another rank's GPU";
      post_.blocks[peer_of(rank)] = blocks_.back().get();
    }
    resume();
    return {};
  }

  // Until this is called, a neighbour that does not answer only spoils the data.
  void trust(double patience_seconds) {
    post_.patience_ns = static_cast<std::int64_t>(1e9 * patience_seconds);
    trusted_ = true;
    exec_.while_waiting = [&comm = comm(), memory = status_, status = post_.status] {
      if (*status == 0 && comm.alarmed()) *status = Mailboxes::interrupted;
    };
  }

  const char* name() const override { return "peer"; }

  void send(const Shipment& shipment) override {
    if (recordable(shipment)) {
      ++exec_.ledger().current().exchanges;
    } else {
      MpiTransport::send(shipment);
    }
    post_.send(exec_, pieces(shipment.sent, shipment), outgoing(shipment));
    for (const PeerPiece& piece : pieces(shipment.sent, shipment)) {
      ++exec_.ledger().current().messages;
      exec_.ledger().current().message_bytes += piece.bytes;
    }
  }

  bool recordable(const Shipment& shipment) const override {
    return pieces(shipment.sent, shipment).size() == shipment.sent.ranks.size() &&
           pieces(shipment.received, shipment).size() == shipment.received.ranks.size();
  }

  double* summands(const Exec& exec) override {
    if (!sums_recordable()) return MpiTransport::summands(exec);
    return reinterpret_cast<double*>(summands_.at_least(exec, most_summands * sizeof(double), Side::device));
  }

  void sum(const Exec& exec, int count) override {
    if (!sums_recordable()) return MpiTransport::sum(exec, count);
    const auto stage = exec.ledger().open(Stage::reductions);
    ++exec.ledger().current().reductions;
    post_.sum(exec, summands(exec), count);
  }

  bool sums_recordable() const override { return std::ssize(ranks_) == comm().size(); }

  void interrupt() override {
    *post_.status = Mailboxes::interrupted;
    exec_.finish();
  }

  void resume() override {
    exec_.set_bytes(post_.blocks[post_.self], 0, post_.layout.counter_bytes());
    exec_.finish();
    *post_.status = 0;
  }

  // A rank that does not answer cannot take part in agreeing on an error either.
  void check_answers() const override {
    const int status = *post_.status;
    if (status == 0 || !trusted_) return;
    comm().heed_alarm();
    fmt::print(stderr, "cairn: rank {} has not answered rank {} for {:g} s\n", ranks_[status - 1],
               comm().rank(), 1e-9 * post_.patience_ns);
    MPI_Abort(comm().handle(), 3);
  }

 private:
  int peer_of(int rank) const {
    const auto place = std::ranges::lower_bound(ranks_, rank);
    return place != ranks_.end() && *place == rank ? static_cast<int>(place - ranks_.begin()) : -1;
  }

  bool by_mpi(int rank, Offset bytes) const override {
    return peer_of(rank) < 0 || bytes > post_.layout.longest_message();
  }

  std::vector<PeerPiece> pieces(const Route& route, const Shipment& shipment) const {
    std::vector<PeerPiece> found;
    for (const std::size_t n : below(route.ranks.size())) {
      const Offset bytes = (route.starts[n + 1] - route.starts[n]) * shipment.record_bytes;
      if (!by_mpi(route.ranks[n], bytes))
        found.push_back({peer_of(route.ranks[n]), route.starts[n] * shipment.record_bytes, bytes});
    }
    return found;
  }

  Side side_for(const Shipment& shipment) const override {
    return recordable(shipment) ? Side::device : MpiTransport::side_for(shipment);
  }

  // After an interruption the inbox holds nonsense. A graph computes with it harmlessly, but other work may
  // index by it, and so is queued only once the data is known to be good.
  void complete(const Shipment& shipment) override {
    if (!recordable(shipment)) {
      if (exec_.backend() == Backend::checking) exec_.finish();  // Its sends would not leave while MPI waits.
      MpiTransport::complete(shipment);
    }
    post_.receive(exec_, pieces(shipment.received, shipment), incoming(shipment, side_for(shipment)));
    if (exec_.recording()) return;
    exec_.mark();
    exec_.wait_for_mark();
    check_answers();
  }

  const Exec& exec_;
  std::vector<int> ranks_;  // Of the peers, ascending.
  std::shared_ptr<std::byte> status_;
  std::vector<std::shared_ptr<std::byte>> blocks_;
  Mailboxes post_{.patience_ns = static_cast<std::int64_t>(1e9 * trial_patience_seconds)};
  MessageBuffer summands_;
  bool trusted_ = false;
};

// A node's ranks, in runs of at most `most`.
std::vector<int> peers_of(const Comm& comm, int most) {
  const Node node = comm.node();
  const std::vector<Offset> runs = comm.gather(Offset{node.first} * comm.size() + node.rank / most);
  std::vector<int> peers;
  for (const int rank : below(comm.size())) {
    if (runs[rank] == runs[comm.rank()]) peers.push_back(rank);
  }
  return peers;
}

std::string obstacle_to_sharing(const Sharing& sharing, const PeerOptions& options) {
  if (!sharing.concurrent) return "ranks share a GPU without the Multi-Process Service";
  return options.may_share_gpu ? "" : "ranks share a GPU, where peer is used only if it is asked for";
}

// Collective. The obstacle of the lowest rank that has one.
std::string agreed(const Comm& comm, const std::string& obstacle) {
  if (!comm.any(!obstacle.empty())) return {};
  try {
    comm.collectively([&] {
      if (!obstacle.empty()) throw Error(Fault::device, obstacle);
    });
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace

PeerOffer offer_peer_transport(const Comm& comm, const Exec& exec, const PeerOptions& options) {
  const std::vector<int> peers = peers_of(comm, smaller(options.ranks_per_node, most_peers));
  if (!comm.any(peers.size() > 1)) return {};
  // Mailboxes stay allocated until the process ends, so sharing is settled before there are any.
  const Sharing sharing = sharing_of(exec);
  const auto sharers =
      static_cast<int>(std::ranges::count(tell_peers(comm, peers, sharing.device), sharing.device,
                                          [](const auto& told) { return told.second[0]; }));
  std::string obstacle = agreed(comm, sharers > 1 ? obstacle_to_sharing(sharing, options) : "");
  if (!obstacle.empty()) return {nullptr, peers, obstacle};

  auto transport = std::make_unique<PeerTransport>(comm, exec, peers, options.longest_message);
  obstacle = agreed(comm, transport->connect(sharers));
  if (obstacle.empty() && !delivers(*transport, comm, exec, peers, options.longest_message / 64))
    obstacle = "a trial did not deliver the right data";
  if (!obstacle.empty()) return {nullptr, peers, obstacle};
  transport->trust(options.patience_seconds);
  return {std::move(transport), peers};
}

}  // namespace cairn
