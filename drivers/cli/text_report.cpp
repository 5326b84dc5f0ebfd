#include "drivers/cli/text_report.hpp"

#include <fmt/format.h>

#include <array>

namespace cairn {
namespace {

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("{:<9} {}\n", label, text);
}

std::string lines(std::string_view label, const std::vector<std::string>& texts) {
  std::string all;
  for (const std::string& text : texts) all += line(label, text);
  return all;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string seconds_text(double seconds) {
  return seconds < 1 ? fmt::format("{:.2f} ms", 1e3 * seconds) : fmt::format("{:.3f} s", seconds);
}

std::string device_text(const Statistics& statistics) {
  std::string ranks = counted(statistics.ranks, "rank");
  if (statistics.card.empty()) ranks += " of " + counted(statistics.threads, "thread");
  if (!statistics.transport.empty()) ranks += ", transport " + statistics.transport;
  if (statistics.card.empty()) return fmt::format("{}, {}", statistics.device, ranks);
  if (statistics.ranks > 1 && statistics.transport != "peer") {
    ranks += statistics.gpu_aware_mpi ? ", halos straight from the GPU" : ", halos through pinned memory";
  }
  return fmt::format("{} ({}), {}", statistics.device, statistics.card, ranks);
}

std::string projection_text(double share) {
  if (share == 0) return "";
  return line(
      "Projected",
      fmt::format("the null space took {:.3e} of |b| out of b; the residual is of what is left", share));
}

std::string or_dash(const std::string& name) { return name.empty() ? "-" : name; }

}  // namespace

std::string bytes_text(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 2, units[unit]);
}

std::string setup_text(const Statistics& statistics) {
  const LevelStatistics& finest = statistics.levels.at(0);
  return line("Size",
              fmt::format("{}, {}, {}", counted(finest.rows, "row"), counted(finest.nonzeros, "nonzero"),
                          statistics.symmetric ? "symmetric" : "not symmetric")) +
         line("Device", device_text(statistics)) + lines("GPU map", statistics.gpu_map) +
         lines("Note", statistics.notes);
}

std::string result_text(std::string_view label, const SolveResult& result) {
  return lines("Note", result.notes) + projection_text(result.null_space_share) +
         line(label, fmt::format("{} {} ({}, {} precision), recomputed relative residual {:.3e}",
                                 result.converged ? "converged in" : "NOT converged after",
                                 counted(result.iterations, "iteration"),
                                 result.krylov == "none" ? "no Krylov method" : result.krylov,
                                 result.precision, result.relative_residual)) +
         (result.reason.empty() ? "" : line("Cause", result.reason));
}

std::string levels_text(const Statistics& statistics) {
  const auto row = [](const auto&... cells) {
    return fmt::format("{:>5} {:>12} {:>14} {:>8} {:>6}  {:<6}  {:<6} {:>11} {:>11}  {:<11}  {}\n", cells...);
  };
  std::string table = row("level", "rows", "nonzeros", "per row", "ranks", "place", "format", "to device",
                          "to host", "method", "smoother");
  int depth = 0;
  for (const LevelStatistics& level : statistics.levels) {
    table +=
        row(depth++, level.rows, level.nonzeros, fmt::format("{:.1f}", 1.0 * level.nonzeros / level.rows),
            level.ranks, level.place, level.format, bytes_text(level.bytes_to_device),
            bytes_text(level.bytes_to_host), or_dash(level.method), or_dash(level.smoother));
  }
  return fmt::format("{}Complexity: grid {:.3f}, operator {:.3f}\n", table, statistics.grid_complexity,
                     statistics.operator_complexity);
}

std::string costs_text(const Statistics& statistics, const SolveResult& all_solves,
                       const LedgerSummary& ledger) {
  std::string text =
      line("Time", fmt::format("setup {} + solve {} = {}; moving A, b and x {}",
                               seconds_text(statistics.setup_seconds), seconds_text(all_solves.seconds),
                               seconds_text(statistics.setup_seconds + all_solves.seconds),
                               seconds_text(statistics.transfer_seconds + all_solves.transfer_seconds)));
  std::string on_device =
      statistics.peak_device_bytes > 0 ? bytes_text(statistics.peak_device_bytes) + " on the device, " : "";
  if (statistics.pool_bytes > 0)
    on_device += "where the pool held " + bytes_text(statistics.pool_bytes) + ", ";
  text +=
      line("Memory", fmt::format("peak {}{} on the host{}", on_device, bytes_text(statistics.peak_host_bytes),
                                 statistics.ranks > 1 ? ", on the fullest rank" : ""));
  if (statistics.ranks == 1) return text;
  std::string messages = fmt::format("{:.1f} per cycle from the busiest rank", ledger.messages_per_cycle);
  const auto halo = ledger.share_of("halo");
  const auto reductions = ledger.share_of("reductions");
  if (halo && reductions) {
    messages += fmt::format("; halos take {:.1f}% of the time and reductions {:.1f}%", 100 * *halo,
                            100 * *reductions);
  }
  return text + line("Messages", messages);
}

}  // namespace cairn
