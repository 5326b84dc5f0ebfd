// A box of points cut into one box a rank.
#pragma once

#include <array>

#include "linalg/exec/types.hpp"

namespace cairn {

using Triple = std::array<Global, 3>;

struct Box {
  Triple first{};
  Triple extent{};

  double volume() const { return 1.0 * extent[0] * extent[1] * extent[2]; }
};

// Rank p + Px (q + Py r) owns box (p, q, r). Rows are numbered rank by rank, and with x fastest in
// a box. Along an axis the boxes' extents differ by at most one, and may be zero.
class Grid {
 public:
  Grid(Triple points, Triple ranks) : points_(points), ranks_(ranks) {}

  const Triple& points() const { return points_; }
  const Triple& ranks() const { return ranks_; }
  Box box(int rank) const;
  Global first_row(const Box& box) const;
  Global row(const Triple& point) const;

 private:
  Box box_at(const Triple& place) const;

  Triple points_;
  Triple ranks_;
};

// The factors of `ranks` with the least sum. Larger factors go to longer axes, and on a tie to z.
Triple most_cubic(int ranks, const Triple& points = {1, 1, 1});

// A grid as a user asks for it.
struct GridSpec {
  Triple size{1, 1, 1};
  bool per_rank = true;  // Whether `size` is one rank's or the whole grid's.
  Triple ranks{};        // Zeros for the most cubic.

  // Throws Error if a size is not positive or the rank grid does not hold `rank_count` ranks.
  Grid on(int rank_count) const;
};

}  // namespace cairn
