// The choice among the coarseners.
#pragma once

#include "coarsen/splitting.hpp"

namespace cairn {

enum class Coarsening { pmis, hmis, falgout, cljp, ruge_stueben };
enum class Aggression { distance_two, twice };

struct CoarsenOptions {
  Coarsening method = Coarsening::pmis;
  Aggression aggression = Aggression::distance_two;
  int subdomain_rows = INT32_MAX;  // The most in a subdomain of the Ruge-Stueben passes on a device.
  int shared_rounds = all_rounds;  // Of the independent sets.
};

Splitting coarsen(const Strength& S, const CoarsenOptions& options, bool aggressive);

}  // namespace cairn
