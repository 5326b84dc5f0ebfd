// A box of points cut into one box per rank.
#pragma once

#include <array>

#include "linalg/exec/types.hpp"

namespace cairn {

using Triple = std::array<Global, 3>;

struct Box {
  Triple first{};
  Triple extent{};

  double volume() const { return 1.0 * extent[0] * extent[1] * extent[2]; }
  CAIRN_HD bool contains(const Triple& point) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (point[axis] < first[axis] || point[axis] >= first[axis] + extent[axis]) return false;
    }
    return true;
  }
  // The points are numbered from 0, with x fastest.
  CAIRN_HD Triple point(Index number) const {
    const auto nx = static_cast<Index>(extent[0]);
    const auto ny = static_cast<Index>(extent[1]);
    return {first[0] + number % nx, first[1] + number / nx % ny, first[2] + number / nx / ny};
  }
  CAIRN_HD Global number(const Triple& point) const {
    return point[0] - first[0] + extent[0] * (point[1] - first[1] + extent[1] * (point[2] - first[2]));
  }
};

// Rank p + Px (q + Py r) owns box (p, q, r). Rows are numbered rank by rank, and with x fastest in
// a box. Along an axis the boxes' extents differ by at most one, and may be zero.
class Grid {
 public:
  Grid(Triple points, Triple ranks) : points_(points), ranks_(ranks) {}

  CAIRN_HD const Triple& points() const { return points_; }
  const Triple& ranks() const { return ranks_; }
  Box box(int rank) const {
    return box_at({rank % ranks_[0], rank / ranks_[0] % ranks_[1], rank / ranks_[0] / ranks_[1]});
  }

  // Before a box come the slabs below it, the pencils of its slab and the boxes of its pencil.
  CAIRN_HD Global first_row(const Box& box) const {
    return box.first[2] * points_[0] * points_[1] +
           box.extent[2] * (box.first[1] * points_[0] + box.extent[1] * box.first[0]);
  }

  CAIRN_HD Global row(const Triple& point) const {
    Triple place;
    for (int axis = 0; axis < 3; ++axis) {
      const Global least = points_[axis] / ranks_[axis];
      const Global longer = points_[axis] % ranks_[axis];
      place[axis] =
          point[axis] < longer * (least + 1) ? point[axis] / (least + 1) : (point[axis] - longer) / least;
    }
    const Box box = box_at(place);
    return first_row(box) + box.number(point);
  }

 private:
  CAIRN_HD Box box_at(const Triple& place) const {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      const Global least = points_[axis] / ranks_[axis];
      const Global longer = points_[axis] % ranks_[axis];  // So many boxes have one point more.
      box.first[axis] = place[axis] * least + smaller(place[axis], longer);
      box.extent[axis] = least + (place[axis] < longer ? 1 : 0);
    }
    return box;
  }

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
  bool flat = false;     // Whether the grid has one point along z, however many ranks there are.

  // Throws Error if a size is not positive or the rank grid does not hold `rank_count` ranks.
  Grid on(int rank_count) const;
};

}  // namespace cairn
