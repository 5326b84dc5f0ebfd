// Options written as one line of text.
#pragma once

#include "cairn/cairn.hpp"

namespace cairn {

// `options` changed by NAME=VALUE,NAME=VALUE. A value may itself be a list with commas, and blanks
// around names and values do not count. Throws Error.
Options with_changes(Options options, const std::string& text);

}  // namespace cairn
