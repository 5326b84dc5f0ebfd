// Trials of a transport, in which a rank sends to each of its neighbours and they send to it. Both are
// collective.
#pragma once

#include "linalg/dist/transport.hpp"

namespace cairn {

// Whether messages of up to `bytes`, and sums, come out right on every rank. `neighbours` may hold the rank
// itself.
bool delivers(Transport& transport, const Comm& comm, const Exec& exec, const std::vector<int>& neighbours,
              Offset bytes);

// The slowest rank's time for an exchange of `bytes` with each neighbour, in a graph if the transport allows.
double seconds_per_exchange(Transport& transport, const Comm& comm, const Exec& exec,
                            const std::vector<int>& neighbours, Offset bytes);

}  // namespace cairn
