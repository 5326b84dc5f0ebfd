// What spreading a level over ranks adds to a rank's work, counted in a small job of many ranks.
#pragma once

#include "drivers/model/outline.hpp"

namespace cairn::model {

// Of one rank, beyond what it would do alone.
struct Overhead {
  double launches = 0;
  double kernel_bytes = 0;
  double exchanges = 0;
  double messages = 0;
  double message_bytes = 0;
  double collectives = 0;
};

struct SpreadLevel {
  Overhead setup;
  Overhead iteration;
};

class SpreadSample {
 public:
  // Solves the problem on 3 x 3 x 3 small ranks, which are threads of this process on the host.
  SpreadSample(ProblemSpec spec, Options options);

  // For the owner of a level that has the most neighbours. `visits` is from visits_by_level.
  SpreadLevel scaled_to(const Outline& levels, int depth, const std::vector<double>& visits) const;

 private:
  std::vector<LevelOutline> outlines_;
  std::vector<SpreadLevel> levels_;  // Of the rank in the middle.
  Overhead handing_over_;            // Its iteration on the level above the one that is on one rank.
  int handing_depth_ = 0;
};

}  // namespace cairn::model
