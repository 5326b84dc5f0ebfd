// The program amg2006, without the start and end of MPI.
#pragma once

#include "drivers/common/program.hpp"

namespace cairn::amg2006 {

int run(const Comm& world, const std::vector<std::string>& arguments);

}  // namespace cairn::amg2006
