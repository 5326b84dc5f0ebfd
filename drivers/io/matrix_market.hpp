// The banner and size line of a Matrix Market file.
#pragma once

#include "drivers/io/layout.hpp"

namespace cairn {

bool has_banner(const InputFile& file);
Layout matrix_market_layout(const InputFile& file);

}  // namespace cairn
