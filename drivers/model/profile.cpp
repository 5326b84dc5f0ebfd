#include "drivers/model/profile.hpp"

namespace cairn::model {
namespace {

bool communicates(const LedgerRow& row) { return row.stage == "halo" || row.stage == "reductions"; }

}  // namespace

double Profile::booked_seconds() const {
  double seconds = 0;
  for (const LedgerRow& row : ledger.rows) seconds += row.seconds;
  return seconds;
}

double Profile::bandwidth_share(const LedgerRow& row) const {
  return row.seconds > 0 ? 1.0 * row.kernel_bytes / timed.statistics.ranks / row.seconds / rates.bandwidth()
                         : 0;
}

// A row of kernels counts wholly for the larger of its two lower bounds.
TimeByLimit Profile::time_by_limit() const {
  const int ranks = timed.statistics.ranks;
  TimeByLimit time;
  for (const LedgerRow& row : ledger.rows) {
    if (row.phase == "transfer") continue;
    const double streaming = row.kernel_bytes / rates.bandwidth();
    const double starting = row.launches * rates.launch_seconds + row.waits * rates.wait_seconds;
    if (communicates(row) && ranks > 1) {
      time.messages += row.seconds;
    } else if (row.stage == "copies") {
      time.copies += row.seconds;
    } else {
      (streaming >= starting ? time.bandwidth : time.launches) += row.seconds;
    }
  }
  // What the timers cost is waits and launches outside graphs, which a plain run does not have.
  time.launches -= std::clamp(time.total() - plain.seconds(), 0.0, time.launches);
  return time;
}

Profile profile(const Comm& world, const Options& options, const LinearSystem& system) {
  Profile result;
  {
    Trials trials(world.handle(), options, system);
    result.plain = median_after_first(1, [&] { return trials.run(); });
    result.timed = trials.run_timed();
  }
  result.ledger = summarise(world, result.timed.statistics.ledger, {result.timed.result});
  result.wall_seconds = world.sum(result.timed.wall_seconds) / world.size();
  const bool on_cpu = result.timed.statistics.device == "cpu";
  result.rates = Probe(world, on_cpu ? "cpu" : options.values().at("device")).rates();
  return result;
}

std::vector<StageComparison> compare(const Comm& world, const Profile& cpu, const Profile& gpu,
                                     const std::string& device) {
  const Channel copies = Probe(world, device).copies(Probe::HostMemory::ordinary);
  std::vector<StageComparison> stages;
  const auto stage_of = [&](const LedgerRow& row) -> StageComparison& {
    for (StageComparison& stage : stages) {
      if (stage.phase == row.phase && stage.stage == row.stage) return stage;
    }
    return stages.emplace_back(StageComparison{row.phase, row.stage});
  };
  for (const LedgerRow& row : cpu.ledger.rows) {
    if (row.phase != "transfer") stage_of(row).cpu_seconds += row.seconds;
  }
  for (const LedgerRow& row : gpu.ledger.rows) {
    if (row.phase == "transfer") continue;
    const bool computes = !communicates(row) && row.stage != "other" && row.stage != "copies";
    const double copying =
        computes ? copies.seconds(2.0 * row.launches, 1.0 * row.kernel_bytes) / world.size() : 0;
    stage_of(row).resident_seconds += row.seconds;
    stage_of(row).copied_seconds += row.seconds + copying;
  }
  return stages;
}

}  // namespace cairn::model
