#include "drivers/peers/peers.hpp"

#include "drivers/peers/amgx_peer.hpp"
#include "drivers/peers/hypre_peer.hpp"

namespace cairn {

std::vector<Peer> all_peers() {
  return {
#if CAIRN_HYPRE
    hypre_peer(),
#else
    {.name = "hypre",
     .obstacle =
         [](const Testbed&) { return "this build has none; install it or configure with HYPRE_ROOT"; }},
#endif
#if CAIRN_AMGX
        amgx_peer(),
#else
        {.name = "amgx",
         .obstacle = [](const Testbed&) { return "this build has none; configure with CUDA and AMGX_ROOT"; }},
#endif
  };
}

}  // namespace cairn
