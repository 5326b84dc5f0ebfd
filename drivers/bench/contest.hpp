// Every solver on one matrix.
#pragma once

#include "drivers/bench/measure.hpp"
#include "drivers/peers/peers.hpp"

namespace cairn {

// A setting of Cairn.
struct Variant {
  std::string name;
  Options options;
};

// `base` with changes written as NAME=VALUE,NAME=VALUE. Throws Error.
Variant parse_variant(const Options& base, const std::string& changes);

struct BenchPlan {
  std::vector<Variant> variants;  // The first also serves `stages` and `update`.
  std::vector<Peer> peers;
  Rules rules;
  bool stages = false;
  bool update = false;
};

// Both on a matrix with changed values.
struct UpdateComparison {
  Measurement setup;
  Measurement update;

  // How many times as fast the update is; 0 unless both converged.
  double ratio() const;
};

struct Contest {
  std::string name;
  std::string description;
  Global rows = 0;
  Offset nonzeros = 0;
  Offset rows_of_fullest_rank = 0;
  std::vector<Measurement> variants;
  std::vector<Measurement> peers;
  std::optional<UpdateComparison> update;
  std::vector<LedgerRow> ledger;  // This rank's, from a run with timing on.

  double bytes_per_row(Offset bytes) const { return 1.0 * bytes / rows_of_fullest_rank; }
  // The fastest converged peer's time over this one's; 0 if either is lacking.
  double ratio(const Measurement& variant) const;
};

// Collective. `report` is called as each solver finishes.
Contest hold_contest(const Testbed& testbed, const BenchPlan& plan, Contest contest,
                     const LinearSystem& system,
                     const std::function<void(const Contest&, const Measurement&)>& report);

// Of a variant's ratios; 0 if a contest has none.
double geometric_mean(const std::vector<Contest>& contests, int variant);

// Bytes read and written a second by a large copy within the testbed's memory, with all ranks copying.
double copy_rate(const Testbed& testbed);

}  // namespace cairn
