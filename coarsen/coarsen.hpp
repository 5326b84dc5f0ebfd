// The choice among the coarseners.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

enum class Coarsening { pmis };

struct CoarsenOptions {
  Coarsening method = Coarsening::pmis;
};

Splitting coarsen(const Strength& S, const CoarsenOptions& options, bool aggressive);

}  // namespace cairn
