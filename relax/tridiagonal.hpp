// Solves the tridiagonal systems of many lines at once.
//
// Setup factors each line with 1 x 1 and 2 x 2 diagonal pivots (Bunch; for unsymmetric matrices, Erway and
// Marcia), so zeros on the diagonal do no harm. The solve is partitioned, as in SPIKE (Polizzi and Sameh):
//
//   1. Each part of a line is solved on its own, by one thread, as if nothing came in from its neighbours.
//   2. One thread per line works out what does come in, from those results and the tips of the spikes, which
//      are a part's responses to a unit value from either side.
//   3. Each part is solved again with the right values coming in.
//
// The parts are cut from the factors and not from the matrix, so none of them can be singular.
#pragma once

#include "relax/lines.hpp"

namespace cairn {

// A point's row: its entries for the two sides of its LineLinks.
struct LineRow {
  double diagonal;
  double to[2];
};

// A part takes one lane of a tile, and the parts of 32 lines that are at the same distance from their heads
// share a tile. Slot s of all its parts lies together, so that a warp's loads are coalesced.
template <class T>
struct LineFactors {
  static constexpr int part_length = 12;
  static constexpr int slots = part_length + 1;  // A 2 x 2 pivot is not split between parts.

  Buffer<Index> lengths;      // Of each line.
  Buffer<Offset> first_tile;  // Of each 32 lines.
  // For each part: a bit for each slot in use, and 16 bits higher one for each that begins a 2 x 2 pivot.
  Buffer<std::uint32_t> shapes;
  Buffer<Index> points;
  Buffer<T> values;    // Three for each slot.
  Buffer<T> spikes;    // Three for each part.
  Offset covered = 0;  // Points.
};

template <class T>
class LineSolver {
 public:
  // A singular line's last unknown is set to zero.
  LineSolver(const Exec& exec, const Lines& lines, Span<const LineRow> rows);
  LineSolver(const Exec& exec, LineFactors<T> factors);

  // out = base + weight T^-1 r at the points on lines. `base` may be empty, and `out` may be `r`. It neither
  // allocates nor waits.
  void solve(Span<const T> r, Span<const T> base, T weight, Span<T> out) const;

  Offset covered() const { return factors_.covered; }
  LineSolver<double> widened() const;

 private:
  const Exec& exec_;
  LineFactors<T> factors_;
  mutable Buffer<T> flows_;  // Two for each part.
};

}  // namespace cairn
