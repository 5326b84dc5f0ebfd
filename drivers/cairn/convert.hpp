// cairn convert: a system in PETSc's binary form, which loads fastest.
#pragma once

#include "drivers/cli/command_line.hpp"

namespace cairn {

Command convert_command();

}  // namespace cairn
