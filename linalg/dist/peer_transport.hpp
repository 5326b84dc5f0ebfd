// The transport for ranks on one node, which store into each other's device memory. Ranks on other nodes, and
// messages too long for the mailboxes, go by MPI.
#pragma once

#include "linalg/dist/transport.hpp"

namespace cairn {

struct PeerOptions {
  // A kernel waits no longer for a neighbour. The job then ends with a message.
  double patience_seconds = 120;
  int ranks_per_node = INT32_MAX;  // Tests set this low, to make one node stand for several.
  Offset longest_message = Offset{4} << 20;
  // A busy Multi-Process Service can hold back every new kernel until those that poll have ended. If they
  // wait for a rank on the same GPU, the whole card then stands still until their patience is over.
  bool may_share_gpu = true;
};

struct PeerOffer {
  std::unique_ptr<Transport> transport;  // Null on every rank if it cannot be used.
  std::vector<int> peers;                // Of this rank.
  std::string obstacle;                  // Why not. Empty if no two ranks share a node.
};

// Collective. `exec` is a device, and must outlive the transport's use. Data has been sent through it and
// checked.
PeerOffer offer_peer_transport(const Comm& comm, const Exec& exec, const PeerOptions& options = {});

}  // namespace cairn
