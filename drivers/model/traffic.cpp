#include "drivers/model/traffic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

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
Reach stencil_reach(double entries_per_row) {
  const auto part = [&](double before, double count) {
    return std::clamp((entries_per_row - before) / count, 0.0, 1.0);
  };
  return {1, {1, part(7, 12), std::round(part(19, 8))}, true};
}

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

// Where the coarse level moves onto fewer ranks, all send their rows to the new owners near them, and
// those send them back.
void add_transfers(const LevelOutline& fine, const LevelOutline& coarse, LevelTraffic& traffic) {
  const HaloSize ring = halo_of(coarse.points, fine.owners, {});
  traffic.restriction = traffic.prolongation = ring;
  const double merged = fine.owner_count() / coarse.owner_count();
  if (merged < 1.001) return;
  const double points = coarse.rows / fine.owner_count() + ring.points;
  double near_owners = 1;
  double served = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double run = fine.owners[axis] / coarse.owners[axis];
    near_owners *= std::min(coarse.owners[axis], 1 + 2 / run);
    served *= std::min(fine.owners[axis], run + 2);
  }
  traffic.restriction = {near_owners, points};
  traffic.prolongation = {served - 1, (merged - 1) * points};
}

// What a rank with these neighbours sends, in messages and in points, against one with the most.
HaloSize part_sent(const Extents& neighbours, const Extents& most) {
  const auto around = [](const Extents& n) { return (n[0] + 1) * (n[1] + 1) * (n[2] + 1) - 1; };
  const auto faces = [](const Extents& n) { return n[0] + n[1] + n[2]; };
  return {around(neighbours) / around(most), faces(neighbours) / faces(most)};
}

}  // namespace

std::vector<LevelTraffic> traffic_of(const Outline& levels, const Config& config) {
  const SmootherOptions& smoother = config.smoother;
  // The first sweep starts from zero and needs no product, and the residual needs one.
  const int products_a_visit =
      2 * smoother.sweeps * (smoother.method == Smoothing::chebyshev ? smoother.chebyshev_degree : 1);
  const double value_bytes =
      config.precision == Precision::mixed && config.kernels == ProductKernels::cairn ? 4 : 8;
  std::vector<LevelTraffic> traffic;
  for (int depth = 0; depth < std::ssize(levels); ++depth) {
    const LevelOutline& level = levels[depth];
    const bool last = depth + 1 == std::ssize(levels);
    const double entries_per_row = level.entries / level.rows;
    const double visits = last ? 0 : visits_to(depth, config);
    const Reach reach = depth == 0 ? stencil_reach(entries_per_row) : Reach{row_radius(entries_per_row)};
    traffic.push_back({.matrix = halo_of(level.points, level.owners, reach),
                       .products = visits * products_a_visit + (depth == 0 ? 1 : 0),
                       .visits = visits,
                       .value_bytes = value_bytes});
    if (!last) add_transfers(level, levels[depth + 1], traffic.back());
  }
  return traffic;
}

// Tries, for each level, the rank with the most neighbours that owns rows down to there.
HaloSize busiest_in_a_cycle(const Outline& levels, const std::vector<LevelTraffic>& traffic) {
  HaloSize most;
  for (std::size_t deepest = 0; deepest < levels.size(); ++deepest) {
    const HaloSize part = part_sent(levels[deepest].neighbours, levels[0].neighbours);
    HaloSize sum;
    const auto add = [&](const HaloSize& halo, double times, const LevelOutline& senders) {
      const bool on_all_ranks = senders.owners == levels[0].owners;
      sum.messages += times * halo.messages * (on_all_ranks ? part.messages : 1);
      sum.points += times * halo.points * (on_all_ranks ? part.points : 1);
    };
    for (std::size_t depth = 0; depth <= deepest; ++depth) {
      add(traffic[depth].matrix, traffic[depth].products, levels[depth]);
      add(traffic[depth].restriction, traffic[depth].visits, levels[depth]);
      if (depth < deepest) add(traffic[depth].prolongation, traffic[depth].visits, levels[depth + 1]);
    }
    most = {std::max(most.messages, sum.messages), std::max(most.points, sum.points)};
  }
  return most;
}

}  // namespace cairn::model
