#include "drivers/problems/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cairn/error.hpp"

namespace cairn {

Box Grid::box_at(const Triple& place) const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const Global least = points_[axis] / ranks_[axis];
    const Global longer = points_[axis] % ranks_[axis];  // So many boxes have one point more.
    box.first[axis] = place[axis] * least + std::min(place[axis], longer);
    box.extent[axis] = least + (place[axis] < longer ? 1 : 0);
  }
  return box;
}

Box Grid::box(int rank) const {
  return box_at({rank % ranks_[0], rank / ranks_[0] % ranks_[1], rank / ranks_[0] / ranks_[1]});
}

// Before a box come the slabs below it, the pencils of its slab and the boxes of its pencil.
Global Grid::first_row(const Box& box) const {
  return box.first[2] * points_[0] * points_[1] +
         box.extent[2] * (box.first[1] * points_[0] + box.extent[1] * box.first[0]);
}

Global Grid::row(const Triple& point) const {
  Triple place;
  for (int axis = 0; axis < 3; ++axis) {
    const Global least = points_[axis] / ranks_[axis];
    const Global longer = points_[axis] % ranks_[axis];
    place[axis] =
        point[axis] < longer * (least + 1) ? point[axis] / (least + 1) : (point[axis] - longer) / least;
  }
  const Box box = box_at(place);
  const Triple local{point[0] - box.first[0], point[1] - box.first[1], point[2] - box.first[2]};
  return first_row(box) + local[0] + box.extent[0] * (local[1] + box.extent[1] * local[2]);
}

Triple most_cubic(int ranks, const Triple& points) {
  Triple best{1, 1, ranks};
  for (Global a = 1; a * a * a <= ranks; ++a) {
    for (Global b = a; a * b * b <= ranks; ++b) {
      const Global c = ranks / (a * b);
      if (a * b * c == ranks && a + b + c < best[0] + best[1] + best[2]) best = {a, b, c};
    }
  }
  std::array axes{0, 1, 2};
  std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return points[a] < points[b]; });
  Triple grid;
  for (int k = 0; k < 3; ++k) grid[axes[k]] = best[k];
  return grid;
}

Grid GridSpec::on(int rank_count) const {
  const Triple parts = ranks == Triple{} ? most_cubic(rank_count, per_rank ? Triple{1, 1, 1} : size) : ranks;
  if (std::ranges::min(parts) < 1 || Box{{}, parts}.volume() != rank_count) {
    throw Error(Fault::bad_input, fmt::format("-P {} does not match the {} rank{} of this run",
                                              fmt::join(parts, " "), rank_count, rank_count == 1 ? "" : "s"));
  }
  constexpr Global longest_axis = Global{1} << 62;
  Triple points = size;
  for (int axis = 0; axis < 3; ++axis) {
    const Global copies = per_rank ? parts[axis] : 1;
    if (size[axis] < 1 || size[axis] > longest_axis / copies) {
      throw Error(Fault::bad_input,
                  fmt::format("the grid size {} is out of range: an axis has 1 to 2^62 points",
                              fmt::join(size, " ")));
    }
    points[axis] *= copies;
  }
  return {points, parts};
}

}  // namespace cairn
