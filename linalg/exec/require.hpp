// Refusing bad input.
#pragma once

#include <string>
#include <string_view>

#include "cairn/error.hpp"

namespace cairn {

inline void require(bool holds, std::string_view complaint) {
  if (!holds) throw Error(Fault::bad_input, std::string(complaint));
}

}  // namespace cairn
