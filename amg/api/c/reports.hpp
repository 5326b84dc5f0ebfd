// The C interface's reports. Each `view` points into the object that holds it, which therefore stays in
// place.
#pragma once

#include "cairn/cairn.h"
#include "cairn/cairn.hpp"

namespace cairn {

class SetupReport {
 public:
  explicit SetupReport(Statistics statistics);
  SetupReport(const SetupReport&) = delete;
  cairn_setup_report view{};

 private:
  Statistics source_;
  std::vector<const char*> notes_;
  std::vector<cairn_level> levels_;
  std::vector<const cairn_level*> level_list_;
};

class SolveReport {
 public:
  explicit SolveReport(SolveResult result);
  SolveReport(const SolveReport&) = delete;
  cairn_solve_report view{};

 private:
  SolveResult source_;
  std::vector<const char*> notes_;
};

class OptionReport {
 public:
  explicit OptionReport(OptionInfo option);
  OptionReport(const OptionReport&) = delete;
  cairn_option view{};

 private:
  OptionInfo source_;
  std::vector<const char*> choices_;
};

// `all` has at least one level.
cairn_statistics summary_of(const Statistics& all);

}  // namespace cairn
