// Parallel modified independent sets (De Sterck, Yang and Heys, 2006).
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

// A state for each owned point and ghost. A point's measure is how many depend on it; one with none,
// or with no strong couplings of its own, starts dropped.
Buffer<State> pmis_priorities(const Strength& S);

// Sets lost_in to `round` for each owned point that is undecided and outranked by a neighbour. About
// `left` points are undecided.
void stamp_losers(const Strength& S, Span<State> states, Offset left, std::uint32_t round,
                  Span<std::uint32_t> lost_in);

// Decides every undecided point. In each round, a point that outranks its undecided neighbours, in
// both directions, is chosen, and those that depend on a chosen point are dropped.
void pmis_rounds(const Strength& S, Span<State> states, int shared_rounds = all_rounds);

Splitting pmis(const Strength& S, int shared_rounds = all_rounds);

}  // namespace cairn
