// The messages of the busiest rank, from the geometry of its part of each level.
#pragma once

#include "drivers/model/outline.hpp"

namespace cairn::model {

// What one rank sends in one exchange.
struct HaloSize {
  double messages = 0;
  double points = 0;
};

struct LevelTraffic {
  HaloSize matrix;         // For a product with A.
  HaloSize transfer;       // For one with P, and the other way for one with R.
  double products = 0;     // With A in an iteration, the Krylov method's included.
  double transfers = 0;    // Products with P or R in an iteration.
  double value_bytes = 0;  // Of a point in a message.

  double messages() const { return products * matrix.messages + transfers * transfer.messages; }
  double bytes() const { return value_bytes * (products * matrix.points + transfers * transfer.points); }
};

std::vector<LevelTraffic> traffic_of(const Outline& levels, const Config& config);

}  // namespace cairn::model
