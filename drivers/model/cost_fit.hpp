// The time of a piece of work, from the timed pieces that are most like it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "drivers/model/limit.hpp"
#include "drivers/model/probes.hpp"
#include "drivers/model/sample.hpp"

namespace cairn::model {

// One stage of the setup on one level, or one whole iteration.
struct Piece {
  std::string kind;  // The stage, or "iteration".
  double launches = 0;
  double bytes = 0;
  // Of the level; for an iteration, of the finest.
  double entries = 0;
  double entries_per_row = 0;
  double coarsening = 0;  // Its rows over the next level's.
};

// A ledger row of the sample, on a level `scale` times as large.
Piece piece_of(const Sample& sample, const LedgerRow& row, double scale);

// The time at full bandwidth, with nothing but launches added.
TimeByLimit roofline(const SpaceRates& rates, const Piece& piece);

class CostFit {
 public:
  // `rates` serve for kinds of work that no sample did.
  CostFit(const std::vector<Sample>& samples, SpaceRates rates);

  // a (1 + launches) + b bytes, with a and b from a least-squares fit that favours like pieces.
  TimeByLimit seconds(const Piece& piece) const;
  // The same for work of no known stage, with a and b from whole setups. So a includes their waits.
  TimeByLimit in_setup(const Piece& piece) const;

 private:
  void add(const Sample& sample);

  SpaceRates rates_;
  std::pair<double, double> setup_costs_;  // Of a launch and of a byte.
  std::map<std::string, std::vector<std::pair<Piece, double>>> timed_;
};

}  // namespace cairn::model
