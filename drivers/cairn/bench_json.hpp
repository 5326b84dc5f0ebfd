// The benchmark's results as JSON.
#pragma once

#include "drivers/bench/contest.hpp"
#include "drivers/cli/json_report.hpp"

namespace cairn {

// `copy_rate` is 0 if it was not measured.
Json bench_json(const Testbed& testbed, const BenchPlan& plan, const std::vector<Contest>& contests,
                double copy_rate);

}  // namespace cairn
