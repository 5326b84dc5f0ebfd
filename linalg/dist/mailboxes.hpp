// Messages between the devices of one node, by stores into the receiver's memory. No host takes part.
//
// A message is cut into chunks, and chunk n from one rank to another always uses their n-th mailbox. That has
// two slots, used in turn, and counters in device memory, so that a graph can be replayed:
//
//   sender:    waits for acknowledged >= sent - 1, fills a slot, and sets the receiver's arrived = ++sent
//   receiver:  waits for arrived > taken, empties a slot, and sets the sender's acknowledged = ++taken
#pragma once

#include <vector>

#include "linalg/exec/exec.hpp"

namespace cairn {

inline constexpr int most_peers = 32;  // A rank counts as one of its own peers.

// One peer's part of an outbox or an inbox.
struct PeerPiece {
  int peer;
  Offset start;
  Offset bytes;
};

// Where things lie in each peer's block of memory.
struct MailboxLayout {
  static constexpr Offset chunk_bytes = 4096;
  static constexpr int most_summands = 16;

  int peers = 0;
  int chunks = 0;  // Mailboxes from one rank to another.

  Offset longest_message() const { return chunks * chunk_bytes; }
  // They come first, and must be zero at the start.
  CAIRN_HD Offset counter_bytes() const { return (Offset{4} * peers * chunks + Offset{2} * most_peers) * 4; }
  CAIRN_HD Offset summand_bytes() const { return Offset{2} * peers * most_summands * 8; }
  Offset bytes() const { return counter_bytes() + summand_bytes() + Offset{2} * peers * longest_message(); }
};

struct Mailboxes {
  static constexpr int interrupted = -1;

  MailboxLayout layout;
  int self = 0;
  std::byte* blocks[most_peers] = {};
  // In pinned memory. Zero, or `interrupted`, or one more than a peer that has not answered in time. No
  // kernel waits unless it is zero.
  volatile int* status = nullptr;
  std::int64_t patience_ns = 0;
  int most_teams = 0;  // That poll at once.

  // Each of these queues one kernel.
  void send(const Exec& exec, const std::vector<PeerPiece>& pieces, const std::byte* outbox) const;
  void receive(const Exec& exec, const std::vector<PeerPiece>& pieces, std::byte* inbox) const;
  // In place, over all peers, with the order of Comm::reduce.
  void sum(const Exec& exec, double* values, int count) const;
};

}  // namespace cairn
