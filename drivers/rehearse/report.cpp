#include "drivers/rehearse/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "drivers/cli/text_report.hpp"

namespace cairn::rehearsal {
namespace {

constexpr const char* caution =
    "These times are rehearsed, and are no measurement of a cluster. Each rank ran alone and never waited "
    "for a\n"
    "late neighbour, so they are a lower bound on the job's time.\n";

std::string network_text(const Rehearsal& rehearsal) {
  const Statistics& job = rehearsal.slowest().statistics;
  const char* buffers =
      job.gpu_aware_mpi ? "; MPI takes device buffers" : "; halos are staged through the host";
  return fmt::format("Network   {:g} us per exchange or collective, and {:g} GB/s{}\n",
                     1e6 * rehearsal.network.latency_seconds, rehearsal.network.bytes_per_second / 1e9,
                     job.device == "cpu" ? "" : buffers);
}

std::string ranks_text(const Rehearsal& rehearsal) {
  std::string text =
      fmt::format("{:<9}{:>10}{:>10}{:>10}{:>12}{:>26}{:>26}\n", "", "setup ms", "solve ms", "total ms",
                  "iterations", "setup: collectives, sent", "solve: collectives, sent");
  const auto line = [&](const std::string& name, const Run& run, const std::string& remark) {
    const auto traffic = [&](const char* phase) {
      return fmt::format("{}, {}", total(run.statistics.ledger, phase, &LedgerRow::reductions),
                         bytes_text(1.0 * total(run.statistics.ledger, phase, &LedgerRow::message_bytes)));
    };
    text += fmt::format("{:<9}{:>10.2f}{:>10.2f}{:>10.2f}{:>12}{:>26}{:>26}  {}\n", name,
                        1e3 * run.statistics.setup_seconds, 1e3 * run.result.seconds, 1e3 * run.seconds(),
                        run.result.iterations, traffic("setup"), traffic("solve"), remark);
  };
  for (const RehearsedRank& one : rehearsal.rehearsed)
    line(fmt::format("rank {}", one.rank), one.run, one.role);
  line("one rank", rehearsal.one_rank, rehearsal.weak ? "with one rank's share" : "with the whole problem");
  return text;
}

// A line for each stage, and a column for each level.
std::string stages_text(const RehearsedRank& rank) {
  int levels = 0;
  for (const LedgerRow& row : rank.timed) levels = std::max(levels, row.level + 1);
  std::map<std::pair<std::string, std::string>, std::vector<double>> seconds;
  for (const LedgerRow& row : rank.timed) {
    if (row.phase != "transfer")
      seconds.try_emplace({row.phase, row.stage}, levels).first->second[row.level] += row.seconds;
  }
  std::string text = fmt::format(
      "Rank {}, in ms by stage and level. The timers slow this run and stop its overlaps.\n{:<21}", rank.rank,
      "");
  for (const int level : below(levels)) text += fmt::format("{:>9}", level);
  for (const auto& [name, of_level] : seconds) {
    text += fmt::format("\n{:<7}{:<14}", name.first, name.second);
    for (const double part : of_level)
      text += part > 0 ? fmt::format("{:>9.2f}", 1e3 * part) : fmt::format("{:>9}", "-");
  }
  return text + "\n";
}

Json run_json(const Run& run) {
  return {{"iterations", run.result.iterations},
          {"setup_seconds", run.statistics.setup_seconds},
          {"solve_seconds", run.result.seconds}};
}

Json rank_json(const RehearsedRank& rank) {
  Json json{{"rank", rank.rank}, {"role", rank.role}, {"same_bits", true}};
  json.update(run_json(rank.run));
  for (const std::string phase : {"setup", "solve"}) {
    json[phase + "_collectives"] = total(rank.run.statistics.ledger, phase, &LedgerRow::reductions);
    json[phase + "_message_bytes"] = total(rank.run.statistics.ledger, phase, &LedgerRow::message_bytes);
  }
  json["ledger"] = ledger_json({rank.timed})["ledger"];
  return json;
}

}  // namespace

std::string report_text(const Rehearsal& rehearsal) {
  Statistics job = rehearsal.slowest().statistics;
  job.gpu_map.clear();  // All ranks shared one GPU.
  if (!rehearsal.device_note.empty()) job.notes.insert(job.notes.begin(), rehearsal.device_note);
  return fmt::format(
      "{}{}{}\n{}\n{}\n{}\nRehearsed efficiency {:.0f}%. Each rank alone gave the bits of the whole job.\n{}",
      setup_text(job), network_text(rehearsal), result_text("Result", rehearsal.slowest().result),
      levels_text(job), stages_text(rehearsal.rehearsed.front()), ranks_text(rehearsal),
      100 * rehearsal.efficiency(), caution);
}

Json report_json(const std::string& matrix, const Rehearsal& rehearsal) {
  Json report = json_header("rehearse");
  report["matrix"] = matrix;
  report["rehearsed"] = true;
  report.update(result_json(rehearsal.slowest().result));
  report.update(statistics_json(rehearsal.slowest().statistics));
  report.update(run_json(rehearsal.slowest()));
  report["efficiency"] = rehearsal.efficiency();
  report["scaling"] = rehearsal.weak ? "weak" : "strong";
  report["latency_us"] = 1e6 * rehearsal.network.latency_seconds;
  report["network_gb_s"] = rehearsal.network.bytes_per_second / 1e9;
  report["one_rank"] = run_json(rehearsal.one_rank);
  for (const RehearsedRank& rank : rehearsal.rehearsed) report["rehearsed_ranks"].push_back(rank_json(rank));
  report["options"] = options_json(rehearsal.options);
  return report;
}

}  // namespace cairn::rehearsal
