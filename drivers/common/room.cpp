#include "drivers/common/room.hpp"

#include <fmt/core.h>

namespace cairn {
Offset available_host_bytes();
}

namespace cairn {
namespace {

// Ranks of one node have about equal shares.
void require_host_room(const Comm& comm, std::string_view what, double bytes_a_rank) {
  comm.collectively([&] {
    const double needed = bytes_a_rank * node_of(comm).size;
    const Offset available = available_host_bytes();
    if (needed <= available) return;
    throw Error(Fault::out_of_memory,
                fmt::format("holding {} takes {:.0f} bytes of a node's memory, but {} are free", what, needed,
                            available));
  });
}

}  // namespace

RoomCheck room_to_solve(const Comm& comm, const Options& options) {
  return [&comm, options](ShareSize share) {
    comm.checkpoint();
    require_room(comm.handle(), options, share.rows, share.entries);
    require_host_room(comm, "A, b and x",
                      share.rows * (sizeof(Offset) + 2 * sizeof(double)) +
                          share.entries * (sizeof(Global) + sizeof(double)));
  };
}

RoomCheck room_for_vectors(const Comm& comm) {
  return [&comm](ShareSize share) {
    require_host_room(comm, "these vectors", 2 * share.entries * sizeof(double));
  };
}

}  // namespace cairn
