// The benchmark's results as text.
#pragma once

#include "drivers/bench/contest.hpp"

namespace cairn {

std::string measurement_header();
// One line, and one more for each setting that went wrong.
std::string measurement_lines(const Contest& contest, const Measurement& measurement);
// The time of each stage, in all and on the finest levels, against what a copy of its bytes would take.
std::string stage_table(const std::vector<LedgerRow>& ledger, double copy_rate);
// The ratios of all cases. Empty if there are none to give.
std::string summary(const std::vector<Contest>& contests);

}  // namespace cairn
