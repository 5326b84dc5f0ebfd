// A device emulated on the host, to find without a GPU the faults that only a GPU would show. Teams
// have several lanes, rows and lanes run in shuffled order, new memory is poisoned, and its memory
// faults when touched outside a kernel.
#pragma once

#include <functional>

#include "linalg/exec/types.hpp"

namespace cairn::checking {

inline constexpr int lanes = 4;

// While one lives, the emulated device's memory can be touched.
class Access {
 public:
  Access();
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();
};

// Calls body(i) for each i below `count`, in shuffled order.
void run_shuffled(Offset count, const std::function<void(Offset)>& body);
// Runs body(lane) for every lane, each on a stack of its own. Aborts if the lanes do not all meet at
// each `barrier`.
void run_team(const std::function<void(int)>& body);
void barrier();

}  // namespace cairn::checking
