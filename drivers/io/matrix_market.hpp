// The banner and size line of a Matrix Market file.
#pragma once

#include "drivers/io/layout.hpp"
#include "drivers/io/text_file.hpp"

namespace cairn {

bool has_banner(const TextFile& file);
Layout matrix_market_layout(const TextFile& file);

}  // namespace cairn
