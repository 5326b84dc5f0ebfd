// A node with several GPUs, behind linalg/exec/gpu.hpp.
#pragma once

#include <string>
#include <vector>

namespace cairn::tests {

struct MockGpus {
  std::vector<std::string> uuids{"a", "b", "c", "d"};  // Of the GPUs that this rank sees.
  int current = -1;
  std::string why_none;
  std::string why_unfit;
};

inline MockGpus gpus;

}  // namespace cairn::tests
