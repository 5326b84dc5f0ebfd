// An order in which many rows can be relaxed at once, with the result of relaxing them one by one.
#pragma once

#include <vector>

#include "linalg/sparse/csr.hpp"

namespace cairn {

// A stretch of the order, for one launch. Its rows are either independent or taken in turn.
struct Stretch {
  Index first = 0;
  Index rows = 0;
  bool in_turn = false;
};

// Of two coupled rows, the earlier comes in an earlier stretch or earlier in one that is taken in turn.
// So the order also holds when it is read backward.
struct Wavefronts {
  Buffer<Index> order;  // Empty for the rows' own order.
  std::vector<Stretch> stretches;
};

// Couplings to ghosts do not count. For a device, A's pattern is copied to the host and analysed there.
Wavefronts find_wavefronts(const Exec& exec, const Csr& A);

}  // namespace cairn
