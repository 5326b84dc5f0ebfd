#include "amg/api/c/reports.hpp"

namespace cairn {
namespace {

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

}  // namespace

SetupReport::SetupReport(Statistics statistics)
    : source_(std::move(statistics)), notes_(c_strings(source_.notes)) {
  for (const LevelStatistics& level : source_.levels) {
    levels_.push_back({.rows = level.rows,
                       .nonzeros = level.nonzeros,
                       .interpolation_nonzeros = level.interpolation_nonzeros,
                       .ranks = level.ranks,
                       .place = level.place.c_str(),
                       .format = level.format.c_str(),
                       .method = level.method.c_str(),
                       .smoother = level.smoother.c_str()});
  }
  for (const cairn_level& level : levels_) level_list_.push_back(&level);
  view = {.device = source_.device.c_str(),
          .card = source_.card.c_str(),
          .transport = source_.transport.c_str(),
          .symmetric = source_.symmetric,
          .transfer_seconds = source_.transfer_seconds,
          .level_count = static_cast<int>(level_list_.size()),
          .levels = level_list_.data(),
          .note_count = static_cast<int>(notes_.size()),
          .notes = notes_.data()};
}

SolveReport::SolveReport(SolveResult result) : source_(std::move(result)), notes_(c_strings(source_.notes)) {
  view = {.converged = source_.converged,
          .iterations = source_.iterations,
          .relative_residual = source_.relative_residual,
          .seconds = source_.seconds,
          .transfer_seconds = source_.transfer_seconds,
          .null_space_share = source_.null_space_share,
          .krylov = source_.krylov.c_str(),
          .precision = source_.precision.c_str(),
          .reason = source_.reason.c_str(),
          .history_length = static_cast<int>(source_.history.size()),
          .history = source_.history.data(),
          .note_count = static_cast<int>(notes_.size()),
          .notes = notes_.data()};
}

OptionReport::OptionReport(OptionInfo option)
    : source_(std::move(option)), choices_(c_strings(source_.choices)) {
  view = {.name = source_.name.c_str(),
          .group = source_.group.c_str(),
          .help = source_.help.c_str(),
          .default_value = source_.default_value.c_str(),
          .choice_count = static_cast<int>(choices_.size()),
          .choices = choices_.data()};
}

cairn_statistics summary_of(const Statistics& all) {
  cairn_statistics summary{.rows = all.levels[0].rows,
                           .nonzeros = all.levels[0].nonzeros,
                           .levels = static_cast<int>(all.levels.size()),
                           .on_gpu = all.device == "gpu",
                           .reused = all.reused,
                           .grid_complexity = all.grid_complexity,
                           .operator_complexity = all.operator_complexity,
                           .setup_seconds = all.setup_seconds,
                           .peak_device_bytes = all.peak_device_bytes,
                           .peak_host_bytes = all.peak_host_bytes};
  for (const LedgerRow& row : all.ledger) {
    summary.bytes_to_device += row.bytes_to_device;
    summary.bytes_to_host += row.bytes_to_host;
  }
  return summary;
}

}  // namespace cairn
