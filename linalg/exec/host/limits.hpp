// What Linux lets this process use. A scheduler or a container sets limits through control groups, and
// kills a process that passes the one on memory.
#pragma once

#include <string>

#include "linalg/exec/types.hpp"

namespace cairn {

// Both read `root`/proc and `root`/sys/fs/cgroup, and know versions 1 and 2 of control groups.

// The least that the machine, the process's group or a group above it can still give without swapping.
Offset memory_within_limits(const std::string& root = "");

// How many cores' worth of time the process's groups allow, rounded up. Huge if they set no quota.
Offset cores_within_limits(const std::string& root = "");

}  // namespace cairn
