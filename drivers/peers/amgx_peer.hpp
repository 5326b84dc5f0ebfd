// AmgX's classical AMG under its PCG, on one GPU.
#pragma once

#include "drivers/peers/peers.hpp"

namespace cairn {

Peer amgx_peer();

}  // namespace cairn
