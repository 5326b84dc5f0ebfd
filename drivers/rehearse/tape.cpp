#include "drivers/rehearse/tape.hpp"

#include <chrono>
#include <utility>

#include "linalg/dist/transport.hpp"
#include "linalg/exec/gpu.hpp"

namespace cairn::rehearsal {
namespace {

using Clock = std::chrono::steady_clock;

// A core copies less than this sooner than a GPU's copy engine does.
constexpr Offset least_for_copy_engine = 1 << 16;

Offset bytes_in(const std::vector<Message>& messages) {
  Offset bytes = 0;
  for (const Message& message : messages) bytes += message.bytes;
  return bytes;
}

// copy(data, bytes before, bytes) for each run of messages that follow each other in memory.
template <class Copy>
void for_runs(const std::vector<Message>& messages, const Copy& copy) {
  Offset before = 0;
  for (std::size_t n = 0; n < messages.size();) {
    auto* data = static_cast<std::byte*>(messages[n].data);
    Offset bytes = 0;
    for (; n < messages.size() && messages[n].data == data + bytes; ++n) bytes += messages[n].bytes;
    if (bytes > 0) copy(data, before, bytes);
    before += bytes;
  }
}

class Recording final : public Network {
 public:
  Recording(std::unique_ptr<Network> network, const Exec* gpu, Tape& tape)
      : network_(std::move(network)), gpu_(gpu), tape_(tape) {
    tape_.rank = network_->rank();
    tape_.ranks = network_->size();
  }

  int rank() const override { return network_->rank(); }
  int size() const override { return network_->size(); }
  MPI_Comm handle() const override { return network_->handle(); }
  Node node() override { return network_->node(); }
  bool alarmed(Offset epoch) override { return network_->alarmed(epoch); }
  void abandon(Offset epoch) override { network_->abandon(epoch); }

  void start(const Round& round) override {
    constexpr Offset alignment = 16;
    const Offset start = ceil_div(std::ssize(tape_.bytes), alignment) * alignment;
    tape_.rounds.push_back({start, bytes_in(round.receives), bytes_in(round.sends)});
    tape_.bytes.resize(start + tape_.rounds.back().received);
    round_ = round;
    network_->start(round);
  }

  bool finish(Offset epoch) override {
    if (!network_->finish(epoch)) return false;
    for_runs(round_.receives, [&](const std::byte* data, Offset before, Offset bytes) {
      std::byte* place = tape_.bytes.data() + tape_.rounds.back().start + before;
      if (gpu_ != nullptr && round_.memory == Round::Memory::device)
        return gpu_->download(place, data, bytes);
      std::memcpy(place, data, bytes);
    });
    return true;
  }

 private:
  std::unique_ptr<Network> network_;
  const Exec* gpu_;
  Tape& tape_;
  Round round_;
};

}  // namespace

std::unique_ptr<Network> recording(std::unique_ptr<Network> network, const Exec* gpu, Tape& tape) {
  return std::make_unique<Recording>(std::move(network), gpu, tape);
}

class Player::Playback final : public Network {
 public:
  explicit Playback(Player& player) : player_(player), tape_(player.tape_) {}

  int rank() const override { return tape_.rank; }
  int size() const override { return tape_.ranks; }
  MPI_Comm handle() const override { return MPI_COMM_SELF; }
  Node node() override { return {tape_.rank, tape_.ranks}; }
  bool alarmed(Offset /*epoch*/) override { return false; }
  // No other rank is there to agree on the error.
  void abandon(Offset /*epoch*/) override { diverge(); }

  void start(const Round& round) override {
    const Clock::time_point posted = Clock::now();
    if (player_.position == tape_.rounds.size()) diverge();
    const Tape::Entry& entry = tape_.rounds[player_.position++];
    if (entry.received != bytes_in(round.receives) || entry.sent != bytes_in(round.sends)) diverge();
    const double seconds = (round.continues_collective ? 0 : player_.cost_.latency_seconds) +
                           static_cast<double>(entry.received) / player_.cost_.bytes_per_second;
    arrival_ = posted + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
    for_runs(round.receives, [&](std::byte* data, Offset before, Offset bytes) {
      deliver(round.memory, data, entry.start + before, bytes);
    });
  }

  bool finish(Offset /*epoch*/) override {
    if (std::exchange(card_busy_, false)) player_.card_->finish();
    while (Clock::now() < arrival_) {
    }
    return true;
  }

 private:
  [[noreturn]] void diverge() const {
    throw Error(Fault::bad_input, "rank " + std::to_string(tape_.rank) +
                                      " alone does not send and receive what it did in the whole job");
  }

  void deliver(Round::Memory memory, std::byte* data, Offset start, Offset bytes) {
    if (player_.card_ && memory == Round::Memory::device) {
      copy_message(player_.exec_, data, player_.on_device_.data() + start, bytes);
    } else if (player_.card_ && memory == Round::Memory::pinned && bytes >= least_for_copy_engine) {
      player_.card_->copy(data, player_.on_device_.data() + start, bytes);
      card_busy_ = true;
    } else {
      std::memcpy(data, tape_.bytes.data() + start, bytes);
    }
  }

  Player& player_;
  const Tape& tape_;
  Clock::time_point arrival_;
  bool card_busy_ = false;
};

Player::Player(const Tape& tape, const NetworkCost& cost, const Exec& exec)
    : tape_(tape), cost_(cost), exec_(exec) {
  if (exec.backend() != Backend::cuda) return;
  on_device_ = upload(exec, tape.bytes);
  card_ = make_cuda_exec(ledger_);
}

std::unique_ptr<Network> Player::network() { return std::make_unique<Playback>(*this); }

}  // namespace cairn::rehearsal
