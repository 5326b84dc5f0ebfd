// Forms of file that are not read.
#pragma once

#include "drivers/io/input_file.hpp"

namespace cairn {

// Throws Error that names the file's form, if it is a known one, and the way to convert it.
[[noreturn]] void refuse_foreign(const InputFile& file);

}  // namespace cairn
