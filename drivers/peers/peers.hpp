// The solvers that Cairn is measured against.
#pragma once

#include <functional>
#include <memory>

#include "drivers/peers/contender.hpp"
#include "drivers/peers/resident_system.hpp"

namespace cairn {

struct Peer {
  std::string name;
  std::string version;  // Empty if this build lacks it.
  // Why it cannot run there; empty if it can.
  const char* (*obstacle)(const Testbed& testbed) = nullptr;
  // Collective. Only one result may live at a time.
  std::function<std::unique_ptr<Contender>(const ResidentSystem& system)> load;
};

// All of them, those that this build lacks included.
std::vector<Peer> all_peers();

}  // namespace cairn
