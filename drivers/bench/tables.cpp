#include "drivers/bench/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace cairn {
namespace {

constexpr double ms = 1e3;

// Zero stands for a figure that is not known.
std::string figure(double value, int decimals) {
  return value > 0 ? fmt::format("{:.{}f}", value, decimals) : "-";
}

std::string trouble(const Run& run) {
  if (run.failure) return fmt::format("failed: {}", run.failure->what());
  return fmt::format("did not converge: residual {:.1e} after {} iterations {}", run.relative_residual,
                     run.outcome.iterations, run.outcome.remark);
}

// A line of the stage table.
struct StageTotals {
  static constexpr int shown_levels = 3;

  std::string stage;
  LedgerRow all;
  std::array<LedgerRow, shown_levels + 1> by_level;  // The last holds all deeper levels.

  void add(const LedgerRow& row) {
    for (LedgerRow* sum : {&all, &by_level.at(std::min(row.level, shown_levels))}) {
      sum->seconds += row.seconds;
      sum->kernel_bytes += row.kernel_bytes;
      sum->launches += row.launches;
      sum->waits += row.waits;
    }
  }
};

std::string time_and_rate(const LedgerRow& sum) {
  return fmt::format(" |{:>8} {:>5}", figure(sum.seconds * ms, 2),
                     figure(sum.seconds > 0 ? sum.kernel_bytes / sum.seconds / 1e9 : 0, 0));
}

std::string phase_table(const std::vector<LedgerRow>& ledger, const std::string& phase, double copy_rate) {
  std::vector<StageTotals> stages;
  StageTotals total{"total"};
  for (const LedgerRow& row : ledger) {
    if (row.phase != phase) continue;
    const auto found = std::ranges::find(stages, row.stage, &StageTotals::stage);
    (found == stages.end() ? stages.emplace_back(StageTotals{row.stage}) : *found).add(row);
    total.add(row);
  }
  stages.push_back(total);

  std::string text = fmt::format("  {:<14}{:>8}{:>6}{:>9} |{:>8} {:>5}", phase, "launches", "waits",
                                 "floor ms", "ms", "GB/s");
  for (const char* level : {"level 0", "level 1", "level 2", "deeper"})
    text += fmt::format(" |{:>8} {:>5}", level, "GB/s");
  for (const StageTotals& line : stages) {
    text += fmt::format("\n  {:<14}{:>8}{:>6}{:>9}", line.stage, line.all.launches, line.all.waits,
                        figure(line.all.kernel_bytes / copy_rate * ms, 2));
    text += time_and_rate(line.all);
    for (const LedgerRow& level : line.by_level) text += time_and_rate(level);
  }
  return text + "\n";
}

// A line with a cell for each case. Empty if no cell is known.
template <class Value>
std::string summary_line(const std::vector<Contest>& contests, const std::string& label, Value value,
                         double mean = 0) {
  std::string cells;
  bool known = false;
  for (const Contest& contest : contests) {
    known |= value(contest) > 0;
    cells +=
        fmt::format("{:>{}}", figure(value(contest), 2), std::max<std::size_t>(8, contest.name.size() + 1));
  }
  return known ? fmt::format("{}{:>8}  {}\n", cells, figure(mean, 2), label) : "";
}

double memory_ratio(const Contest& contest) {
  const auto hypre = std::ranges::find(contest.peers, "hypre", &Measurement::solver);
  if (hypre == contest.peers.end() || hypre->leanest_bytes() == 0) return 0;
  return 1.0 * contest.variants[0].result().outcome.peak_bytes / hypre->leanest_bytes();
}

}  // namespace

std::string measurement_header() {
  return fmt::format("  {:<10}{:>10}{:>10}{:>10}{:>10}{:>6}{:>9}{:>7}{:>7}{:>6}{:>8}  {}\n", "solver",
                     "setup ms", "solve ms", "total ms", "first ms", "iter", "residual", "op cx", "B/row",
                     "pool", "leanest", "setting");
}

std::string measurement_lines(const Contest& contest, const Measurement& measurement) {
  const Run& run = measurement.result();
  const SettingTrial& best = measurement.trials.at(measurement.best);
  // A variant's name is its setting, and too long for the first column.
  const bool variant = measurement.solver.find('=') != std::string::npos;
  const std::string solver = variant ? "cairn" : measurement.solver;
  const std::string setting = variant ? measurement.solver : best.setting;
  if (!run.converged)
    return fmt::format("  {:<10} {}{}{}\n", solver, setting, setting.empty() ? "" : ": ", trouble(run));

  std::string text = fmt::format(
      "  {:<10}{:>10.2f}{:>10.2f}{:>10.2f}{:>10.2f}{:>6}{:>9.1e}{:>7}{:>7}{:>6}{:>8}  {}\n", solver,
      run.setup_seconds * ms, run.solve_seconds * ms, run.seconds() * ms, best.first.seconds() * ms,
      run.outcome.iterations, run.relative_residual, figure(run.outcome.operator_complexity, 2),
      figure(contest.bytes_per_row(run.outcome.peak_bytes), 0),
      figure(contest.bytes_per_row(run.outcome.pool_bytes), 0),
      figure(measurement.trials.size() > 1 ? contest.bytes_per_row(measurement.leanest_bytes()) : 0, 0),
      setting);
  if (!run.outcome.remark.empty()) text += fmt::format("    note: {}\n", run.outcome.remark);
  for (const SettingTrial& trial : measurement.trials) {
    if (!trial.warm.converged) text += fmt::format("    {}: {}\n", trial.setting, trouble(trial.warm));
  }
  return text;
}

std::string stage_table(const std::vector<LedgerRow>& ledger, double copy_rate) {
  return fmt::format("\n{}\n{}", phase_table(ledger, "setup", copy_rate),
                     phase_table(ledger, "solve", copy_rate));
}

std::string summary(const std::vector<Contest>& contests) {
  std::string lines;
  for (int v = 0; v < std::ssize(contests.at(0).variants); ++v) {
    lines += summary_line(
        contests, "fastest peer's time / " + contests[0].variants[v].solver,
        [&](const Contest& contest) { return contest.ratio(contest.variants[v]); },
        geometric_mean(contests, v));
  }
  lines += summary_line(contests, "cairn's memory / hypre's leanest", memory_ratio);
  lines += summary_line(contests, "full setup / update",
                        [](const Contest& contest) { return contest.update ? contest.update->ratio() : 0; });
  if (lines.empty()) return lines;

  std::string header;
  for (const Contest& contest : contests) header += fmt::format("{:>8}", " " + contest.name);
  return fmt::format("\n{} geomean\n{}", header, lines);
}

}  // namespace cairn
