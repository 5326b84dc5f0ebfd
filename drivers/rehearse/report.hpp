// What cairn rehearse prints and writes.
#pragma once

#include "drivers/cli/json_report.hpp"
#include "drivers/rehearse/rehearsal.hpp"

namespace cairn::rehearsal {

std::string report_text(const Rehearsal& rehearsal);
Json report_json(const std::string& matrix, const Rehearsal& rehearsal);

}  // namespace cairn::rehearsal
