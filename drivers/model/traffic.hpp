// The messages of the busiest rank, from the geometry of its part of each level.
#pragma once

#include "drivers/model/outline.hpp"

namespace cairn::model {

// What one rank sends in one exchange.
struct HaloSize {
  double messages = 0;
  double points = 0;
};

// Of the owner that sends the most.
struct LevelTraffic {
  HaloSize matrix;
  HaloSize restriction;
  HaloSize prolongation;   // Sent by an owner of the next level.
  double products = 0;     // With A in an iteration, the Krylov method's included.
  double visits = 0;       // Each has one restriction and one prolongation.
  double value_bytes = 0;  // Of a point in a message.
};

std::vector<LevelTraffic> traffic_of(const Outline& levels, const Config& config);

// The most that any one rank sends in an iteration. That is less than the sum over the levels when the
// coarse ones lie on ranks at the edge of the grid.
HaloSize busiest_in_a_cycle(const Outline& levels, const std::vector<LevelTraffic>& traffic);

}  // namespace cairn::model
