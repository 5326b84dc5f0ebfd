#include "drivers/common/room.hpp"

#include <fmt/format.h>

#include "linalg/exec/exec.hpp"

namespace cairn {

RoomCheck room_to_solve(const Comm& comm, const Options& options) {
  return [&comm, options](ShareSize share) {
    comm.checkpoint();
    require_room(comm.handle(), options, share.rows, share.entries);
  };
}

RoomCheck room_for_vectors(const Comm& comm) {
  return [&comm](ShareSize share) {
    comm.collectively([&] {
      // b and x, on each rank of this node.
      const double needed = 2 * share.entries * sizeof(double) * node_of(comm).size;
      const Offset available = available_host_bytes();
      if (needed <= available) return;
      throw Error(Fault::out_of_memory,
                  fmt::format("these vectors need {:.0f} bytes of host memory on a node, and there are {}",
                              needed, available));
    });
  };
}

}  // namespace cairn
