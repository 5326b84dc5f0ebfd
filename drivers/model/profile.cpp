#include "drivers/model/profile.hpp"

namespace cairn::model {
namespace {

bool communicates(const LedgerRow& row) { return row.stage == "halo" || row.stage == "reductions"; }

struct Operands {
  double in = 0;
  double out = 0;
};

// The bytes, over all ranks, that one call would be handed and would hand back. Matrices of the setup
// are fp64 CSR, and strength and splittings a byte for each entry or row.
Operands operands_of(const LedgerRow& row, const std::vector<LevelStatistics>& levels, int ranks) {
  const auto csr = [](std::int64_t rows, std::int64_t entries) { return 8.0 * rows + 12.0 * entries; };
  const LevelStatistics& level = levels.at(std::min<std::size_t>(row.level, levels.size() - 1));
  const LevelStatistics& next = levels.at(std::min<std::size_t>(row.level + 1, levels.size() - 1));
  const double A = csr(level.rows, level.nonzeros);
  const double P = csr(level.rows, level.interpolation_nonzeros);
  const double S = 1.0 * level.nonzeros;
  const double splitting = 1.0 * level.rows;
  if (row.stage == "strength") return {A, S};
  if (row.stage == "coarsening") return {A - 8 * S + S, splitting};  // A's pattern without its values.
  if (row.stage == "interpolation") return {A + S + splitting, P};
  if (row.stage == "transpose") return {P, P};
  if (row.stage == "rap") return {A + 2 * P, csr(next.rows, next.nonzeros)};
  if (row.stage == "spectrum") return {A, 8};
  if (row.phase == "setup") return {A, A / 2};
  // A kernel of the solve reads each operand once and writes one vector, of at least fp32.
  const double all = 1.0 * row.kernel_bytes * ranks / row.calls;
  const double out = std::min(4.0 * (row.stage == "restriction" ? next.rows : level.rows), all / 2);
  return {all - out, out};
}

// The time that copying the operands of all of a row's calls takes.
double copy_seconds(const Probe& probe, const Profile& gpu, const LedgerRow& row) {
  const int ranks = gpu.timed.statistics.ranks;
  const Operands operands = operands_of(row, gpu.timed.statistics.levels, ranks);
  const double calls = row.phase == "setup" ? 1 : 1.0 * row.calls / ranks;
  return calls * probe.copy_seconds(operands.in / ranks, operands.out / ranks);
}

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
    trials.run();
    result.plain = trials.run();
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
  const Probe probe(world, device);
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
  // Only rank 0 has the rows, and the other ranks copy along with it.
  const auto count = world.max(std::int64_t{std::ssize(gpu.ledger.rows)});
  for (std::int64_t k = 0; k < count; ++k) {
    const LedgerRow row = world.rank() == 0 ? gpu.ledger.rows[k] : LedgerRow{.calls = 1};
    const bool computes = row.launches > 0 && row.phase != "transfer" && !communicates(row) &&
                          row.stage != "other" && row.stage != "copies";
    const double copying = world.any(computes) ? copy_seconds(probe, gpu, row) : 0;
    if (row.phase == "transfer") continue;
    stage_of(row).resident_seconds += row.seconds;
    stage_of(row).copied_seconds += row.seconds + copying;
  }
  return stages;
}

}  // namespace cairn::model
