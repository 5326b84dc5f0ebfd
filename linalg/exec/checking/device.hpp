// A device emulated on the host, to find without a GPU the faults that only a GPU would show. Teams
// have several lanes, rows and lanes run in shuffled order, new memory is poisoned, its memory faults
// when touched outside a kernel, and no work is done until the host waits for it.
#pragma once

#include <functional>

#include "linalg/exec/exec.hpp"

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

// Adds work to the queue of an emulated device. It runs with the memory in reach.
void enqueue(const Exec& exec, std::function<void()> work);

// For a kernel that polls: lets the host, and other processes, do what they would do meanwhile.
void idle();

// Calls body(i) for each i below `count`, in shuffled order.
void run_shuffled(Offset count, const std::function<void(Offset)>& body);
// Runs body(lane) for every lane, each on a stack of its own. Aborts if the lanes do not all meet at
// each `barrier`.
void run_team(const std::function<void(int)>& body);
void barrier();

}  // namespace cairn::checking
