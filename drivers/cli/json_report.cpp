#include "drivers/cli/json_report.hpp"

#include <nlohmann/json.hpp>

#include "drivers/common/output_file.hpp"

namespace cairn {
namespace {

constexpr int format_version = 1;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json level_json(const LevelStatistics& level) {
  return {{"rows", level.rows},
          {"nonzeros", level.nonzeros},
          {"interpolation_nonzeros", level.interpolation_nonzeros},
          {"ranks", level.ranks},
          {"place", level.place},
          {"format", level.format},
          {"method", text_or_null(level.method)},
          {"smoother", text_or_null(level.smoother)},
          {"bytes_to_device", level.bytes_to_device},
          {"bytes_to_host", level.bytes_to_host}};
}

Json ledger_row_json(const LedgerRow& row) {
  return {{"phase", row.phase},
          {"level", row.level},
          {"stage", row.stage},
          {"calls", row.calls},
          {"launches", row.launches},
          {"kernel_bytes", row.kernel_bytes},
          {"waits", row.waits},
          {"bytes_to_device", row.bytes_to_device},
          {"bytes_to_host", row.bytes_to_host},
          {"messages", row.messages},
          {"message_bytes", row.message_bytes},
          {"exchanges", row.exchanges},
          {"reductions", row.reductions},
          {"seconds", row.seconds}};
}

}  // namespace

Json json_header(const std::string& command) {
  const BuildInfo build = build_info();
  return {{"format", format_version}, {"command", command}, {"version", build.version},
          {"commit", build.commit},   {"mpi", build.mpi},   {"cuda", text_or_null(build.cuda)}};
}

Json options_json(const Options& options) { return options.values(); }

Json statistics_json(const Statistics& statistics) {
  Json levels = Json::array();
  for (const LevelStatistics& level : statistics.levels) levels.push_back(level_json(level));
  return {{"rows", statistics.levels.at(0).rows},
          {"nonzeros", statistics.levels.at(0).nonzeros},
          {"symmetric", statistics.symmetric},
          {"ranks", statistics.ranks},
          {"threads", statistics.threads},
          {"device", statistics.device},
          {"card", text_or_null(statistics.card)},
          {"gpu_map", statistics.gpu_map},
          {"gpu_aware_mpi", statistics.gpu_aware_mpi},
          {"transport", text_or_null(statistics.transport)},
          {"setup_seconds", statistics.setup_seconds},
          {"grid_complexity", statistics.grid_complexity},
          {"operator_complexity", statistics.operator_complexity},
          {"peak_device_bytes", statistics.peak_device_bytes},
          {"pool_bytes", statistics.pool_bytes},
          {"peak_host_bytes", statistics.peak_host_bytes},
          {"setup_notes", statistics.notes},
          {"levels", levels}};
}

Json result_json(const SolveResult& result) {
  return {{"converged", result.converged},
          {"iterations", result.iterations},
          {"relative_residual", result.relative_residual},
          {"null_space_share", result.null_space_share},
          {"solve_seconds", result.seconds},
          {"krylov", result.krylov},
          {"precision", result.precision},
          {"reason", text_or_null(result.reason)},
          {"solve_notes", result.notes},
          {"history", result.history}};
}

Json ledger_json(const LedgerSummary& ledger) {
  Json rows = Json::array();
  for (const LedgerRow& row : ledger.rows) rows.push_back(ledger_row_json(row));
  const auto halo = ledger.share_of("halo");
  const auto reductions = ledger.share_of("reductions");
  return {{"messages_per_cycle", ledger.messages_per_cycle},
          {"message_bytes_per_cycle", ledger.message_bytes_per_cycle},
          {"halo_share", halo ? Json(*halo) : Json()},
          {"reduction_share", reductions ? Json(*reductions) : Json()},
          {"communication_share", halo && reductions ? Json(*halo + *reductions) : Json()},
          {"ledger", rows}};
}

void JsonArgument::add_to(Command& command) {
  command.arguments.push_back({"--json", &path_, "Write the results as JSON", "FILE"});
}

void JsonArgument::write(const Comm& world, const Json& report_of_rank_0) const {
  world.collectively([&] {
    if (world.rank() != 0 || path_.empty()) return;
    // File names need not be UTF-8.
    write_file(path_, report_of_rank_0.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  });
}

}  // namespace cairn
