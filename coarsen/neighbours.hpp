// The strong neighbours of owned points and of ghosts, for coarseners that look two couplings far.
#pragma once

#include "coarsen/strength.hpp"

namespace cairn {

template <class Name>
struct NeighbourView {
  Span<const Offset> own_ptr;
  Span<const Name> own;
  Span<const Offset> ghost_ptr;
  Span<const Name> ghost;

  // Of an owned point or a ghost.
  CAIRN_HD Span<const Name> of(Index i) const {
    const Offset g = i - (own_ptr.size - 1);
    return g < 0 ? own.first(own_ptr[i + 1]).from(own_ptr[i])
                 : ghost.first(ghost_ptr[g + 1]).from(ghost_ptr[g]);
  }
};

// A ghost's neighbours may be unknown to this rank, so points are listed by global names.
struct Neighbours {
  GlobalRows own;
  GlobalRows ghost;

  NeighbourView<Global> view() const {
    return {own.ptr.view(), own.col.view(), ghost.ptr.view(), ghost.col.view()};
  }
};

// Collective. Lists every strong neighbour by its global index.
Neighbours strong_neighbours(const Strength& S);

// Collective. Lists only `points`, which are owned. The k-th of them has the name `first_name` + k.
Neighbours strong_neighbours_among(const Strength& S, Span<const Index> points, Global first_name);

}  // namespace cairn
