#include "drivers/problems/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cairn/error.hpp"

namespace cairn {

namespace {

// The two factors of `ranks` that are closest, along x and y. The larger goes to the longer axis.
Triple most_square(int ranks, const Triple& points) {
  Global less = 1;
  for (Global a = 2; a * a <= ranks; ++a) less = ranks % a == 0 ? a : less;
  return points[0] > points[1] ? Triple{ranks / less, less, 1} : Triple{less, ranks / less, 1};
}

}  // namespace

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
  const Triple shape = per_rank ? Triple{1, 1, 1} : size;
  Triple parts = ranks;
  if (ranks == Triple{}) parts = flat ? most_square(rank_count, shape) : most_cubic(rank_count, shape);
  if (flat && (size[2] != 1 || parts[2] != 1)) {
    throw Error(Fault::bad_input,
                "this problem is two-dimensional, so it has one point and one rank along z");
  }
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
