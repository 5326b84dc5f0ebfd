// What one rank received in a job, and the networks that record it and play it back.
#pragma once

#include "linalg/dist/network.hpp"
#include "linalg/exec/buffer.hpp"

namespace cairn::rehearsal {

struct Tape {
  struct Entry {
    Offset start;  // In `bytes`.
    Offset received;
    Offset sent;
  };

  int rank = 0;
  int ranks = 0;
  std::vector<Entry> rounds;
  std::vector<std::byte> bytes;
};

// Passes everything on to `network`. Several may add to one tape. `gpu` reads the messages that are in device
// memory, and is null without one.
std::unique_ptr<Network> recording(std::unique_ptr<Network> network, const Exec* gpu, Tape& tape);

// An exchange or a collective takes the latency, plus the time for the bytes that it receives, from when it
// is posted.
struct NetworkCost {
  double latency_seconds = 0;
  double bytes_per_second = 0;
};

class Player {
 public:
  // `exec` is the one whose queue the solver works in. All arguments must outlive the player.
  Player(const Tape& tape, const NetworkCost& cost, const Exec& exec);

  // It gives the tape's rounds in turn, and throws Error if it is asked for any other.
  std::unique_ptr<Network> network();

  std::size_t position = 0;  // The next round.

 private:
  class Playback;

  const Tape& tape_;
  const NetworkCost& cost_;
  const Exec& exec_;
  // With a GPU: the tape there, and a second queue that copies it to pinned memory as a network card would.
  Buffer<std::byte> on_device_;
  Ledger ledger_;
  std::unique_ptr<Exec> card_;
};

}  // namespace cairn::rehearsal
