// Cuts a small graph into compact parts of equal weight, on the host.
#pragma once

#include <vector>

#include "linalg/exec/types.hpp"

namespace cairn {

struct SmallGraph {
  std::vector<std::vector<Index>> neighbours;  // Symmetric.
  std::vector<Offset> weights;
};

// Each vertex's part. The graph is halved again and again, each time across its longest extent.
std::vector<Index> bisect_recursively(const SmallGraph& graph, int parts);

}  // namespace cairn
