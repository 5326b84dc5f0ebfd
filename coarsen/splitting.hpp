// The division of a level's points into coarse and fine ones.
#pragma once

#include "coarsen/strength.hpp"

namespace cairn {

// An isolated point is a fine one with no strong couplings. It is not interpolated, nor used.
enum Point : std::uint8_t { fine_point, coarse_point, isolated_point };

struct Splitting {
  Buffer<std::uint8_t> kinds;  // A Point for each owned point and each ghost.
  Buffer<Index> coarse;        // The owned coarse points, ascending.
  Partition partition;         // Of the coarse points.
};

// While a coarsener works, a point's state is `chosen`, `dropped`, or its priority between them.
using State = std::uint32_t;
inline constexpr State dropped = 0;
inline constexpr State chosen = 0xFFFFFFFFU;

CAIRN_HD bool undecided(State state) { return state != dropped && state != chosen; }

// Ties in the measure are broken by a hash of the global index, so the partition does not matter.
CAIRN_HD State priority(std::uint32_t measure, Global point) {
  return ((smaller(measure, 1021U) + 1) << 22) | (scramble(point) >> 10);
}

// An independent set is chosen in rounds, and the first few decide nearly every point. After some shared
// rounds, each rank may finish on its own, as if its undecided ghosts had been dropped. A few coarse points
// on either side of a boundary between ranks are then neighbours. With all rounds shared, the set does not
// depend on the partition.
inline constexpr int all_rounds = 1 << 20;
void drop_undecided_ghosts(const DistMatrix& A, Span<State> states);

// Collective. The owned points that are `chosen` become the coarse ones.
Splitting make_splitting(const Strength& S, Span<const State> states);

}  // namespace cairn
