#include "drivers/model/traffic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace cairn::model {
namespace {

// How far a row reaches across a face, in the level's mean spacing of points, and the part of the block
// of that size beyond a face, an edge and a corner whose points it reaches.
struct Reach {
  double depth = 1;
  std::array<double, 3> filled{1, 1.0 / 2, 1.0 / 6};
  bool regular = false;  // Otherwise points lie at random, and a small block may hold none.
};

// The finest stencil fills the 6 faces first, then the 12 edges, then the 8 corners.
Reach stencil_reach(double entries_a_row) {
  const auto part = [&](double before, double count) {
    return std::clamp((entries_a_row - before) / count, 0.0, 1.0);
  };
  return {1, {1, part(7, 12), std::round(part(19, 8))}, true};
}

// A coarse row covers a ball.
Reach coarse_reach(double entries_a_row) { return {std::cbrt(3 * entries_a_row / (4 * std::numbers::pi))}; }

// For a rank with as many neighbours as the grid of owners allows.
HaloSize halo_of(const Extents& points, const Extents& owners, const Reach& reach) {
  HaloSize halo;
  for (unsigned crossed = 1; crossed < 8; ++crossed) {  // A bit for each axis along which neighbours differ.
    double neighbours = 1;
    double each = reach.filled.at(std::popcount(crossed) - 1);
    for (int axis = 0; axis < 3; ++axis) {
      const double side = points[axis] / owners[axis];
      const bool across = (crossed >> axis & 1U) != 0;
      if (across) neighbours *= std::min(owners[axis] - 1, 2 * std::max(1.0, reach.depth / side));
      each *= across ? std::min(reach.depth, side) : side;
    }
    halo.messages += neighbours * (reach.regular ? std::min(std::ceil(each), 1.0) : 1 - std::exp(-each));
    halo.points += neighbours * each;
  }
  return halo;
}

// The mean of a prolongation and a restriction. Where the coarse level moves onto fewer ranks, a new
// owner sends its rows back to all that it took them from, and to their neighbours.
HaloSize transfer_of(const LevelOutline& fine, const LevelOutline& coarse) {
  const HaloSize ring = halo_of(coarse.points, fine.owners, {});
  const double merged = fine.owner_count() / coarse.owner_count();
  if (merged < 1.001) return ring;
  double receivers = 1;
  for (int axis = 0; axis < 3; ++axis)
    receivers *= std::min(fine.owners[axis], fine.owners[axis] / coarse.owners[axis] + 2);
  const double handed_back = (merged - 1) * (coarse.rows / fine.owner_count() + ring.points);
  const HaloSize among_owners = halo_of(coarse.points, coarse.owners, {});
  return {(receivers - 1 + among_owners.messages) / 2, handed_back / 2 + ring.points};
}

}  // namespace

std::vector<LevelTraffic> traffic_of(const Outline& levels, const Config& config) {
  const SmootherOptions& smoother = config.smoother;
  // The first sweep starts from zero and needs no product, and the residual needs one.
  const int products_a_visit =
      2 * smoother.sweeps * (smoother.method == Smoothing::chebyshev ? smoother.chebyshev_degree : 1);
  const double value_bytes = config.precision == Precision::mixed && !config.vendor_kernels ? 4 : 8;
  std::vector<LevelTraffic> traffic;
  for (int depth = 0; depth < std::ssize(levels); ++depth) {
    const LevelOutline& level = levels[depth];
    const bool last = depth + 1 == std::ssize(levels);
    const double entries_a_row = level.entries / level.rows;
    const double visits = last ? 0 : visits_to(depth, config);
    traffic.push_back(
        {.matrix = halo_of(level.points, level.owners,
                           depth == 0 ? stencil_reach(entries_a_row) : coarse_reach(entries_a_row)),
         .transfer = last ? HaloSize() : transfer_of(level, levels[depth + 1]),
         .products = visits * products_a_visit + (depth == 0 ? 1 : 0),
         .transfers = 2 * visits,
         .value_bytes = value_bytes});
  }
  return traffic;
}

}  // namespace cairn::model
