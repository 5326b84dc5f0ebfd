// What a person reads about a setup and its solves. Each function returns whole lines.
#pragma once

#include <string>

#include "cairn/statistics.hpp"
#include "drivers/cli/ledger_summary.hpp"

namespace cairn {

// Such as "1.50 GiB".
std::string bytes_text(double bytes);

// The matrix's size, the device, the ranks and their GPUs, and what setup chose.
std::string setup_text(const Statistics& statistics);
// `label` begins the verdict's line.
std::string result_text(std::string_view label, const SolveResult& result);
std::string levels_text(const Statistics& statistics);
// Times, memory and communication.
std::string costs_text(const Statistics& statistics, const SolveResult& all_solves,
                       const LedgerSummary& ledger);

}  // namespace cairn
