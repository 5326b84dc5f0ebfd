#include "drivers/common/room.hpp"

namespace cairn {

RoomCheck room_to_solve(const Comm& comm, const Options& options) {
  return [&comm, options](ShareSize share) {
    comm.checkpoint();
    require_room(comm.handle(), options, share.rows, share.entries);
  };
}

}  // namespace cairn
