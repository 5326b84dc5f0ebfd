// Messages between ranks: all that Comm needs of MPI. A rehearsal puts other networks in its place.
#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <vector>

#include "linalg/exec/types.hpp"

namespace cairn {

// Both ends know a message's size, and leave it out if that is zero.
struct Message {
  int rank;
  void* data;
  Offset bytes;
};

// Messages that are under way together. Those between two ranks arrive in order.
struct Round {
  enum class Memory { pageable, pinned, device };

  std::vector<Message> receives;
  std::vector<Message> sends;
  Memory memory = Memory::pageable;
  bool continues_collective = false;  // A collective takes several rounds.
};

// The ranks of a communicator that share this rank's node.
struct Node {
  int rank = 0;
  int size = 1;
  int first = 0;  // The lowest of them, as the communicator counts.
};

// An epoch counts the collectives that a rank has completed, and the scopes for errors that it has entered. A
// rank that fails raises an alarm, which interrupts the others once they have reached its epoch.
class Network {
 public:
  virtual ~Network() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual MPI_Comm handle() const = 0;
  // Collective, and not interrupted by an alarm.
  virtual Node node() = 0;

  // One round at a time.
  virtual void start(const Round& round) = 0;
  // False if an alarm came first. `abandon` must then follow.
  virtual bool finish(Offset epoch) = 0;
  virtual bool alarmed(Offset epoch) = 0;
  // Raises the alarm or passes it on. Returns when all ranks have called it and no message is under way.
  virtual void abandon(Offset epoch) = 0;
};

// Collective. A network on a duplicate of `comm`.
std::unique_ptr<Network> open_mpi_network(MPI_Comm comm);

// While it lives, each Comm that this thread makes gets a network from `open`, and not from MPI.
class [[nodiscard]] SubstituteNetwork {
 public:
  using Open = std::function<std::unique_ptr<Network>()>;
  explicit SubstituteNetwork(Open open);
  SubstituteNetwork(const SubstituteNetwork&) = delete;
  SubstituteNetwork& operator=(const SubstituteNetwork&) = delete;
  ~SubstituteNetwork();
};

std::unique_ptr<Network> open_network(MPI_Comm comm);

}  // namespace cairn
