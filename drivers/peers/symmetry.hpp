// What decides between a peer's PCG and its GMRES. It asks nothing of Cairn.
#pragma once

#include <array>
#include <cmath>

#include "drivers/common/linear_system.hpp"
#include "linalg/dist/comm.hpp"

namespace cairn {

// Whether v'A u = u'A v to rounding, for two pseudo-random vectors. Collective.
inline bool is_symmetric(const Comm& world, const LocalRows& A) {
  constexpr double rounding = 1e-9;  // Of the root of the terms' squares, which is what no symmetry leaves.
  const auto random = [](Global i) { return scramble(i) * 0x1p-32 - 0.5; };
  const Offset rows = A.rows();
  double sum = 0;
  double squares = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum, squares)
  for (Offset i = 0; i < rows; ++i) {
    const double u = random(2 * (A.first_row + i));
    const double v = random(2 * (A.first_row + i) + 1);
    for (Offset k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      if (A.columns[k] == A.first_row + i) continue;
      const double term = A.values[k] * (v * random(2 * A.columns[k]) - u * random(2 * A.columns[k] + 1));
      sum += term;
      squares += term * term;
    }
  }
  std::array totals{sum, squares};
  world.reduce(std::span<double>(totals), MPI_SUM);
  return std::abs(totals[0]) <= rounding * std::sqrt(totals[1]);
}

// The restart length of the peers' GMRES.
constexpr int peer_restart = 30;

}  // namespace cairn
