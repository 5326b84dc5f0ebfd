#include "coarsen/coarsen.hpp"

#include "coarsen/distance_two.hpp"
#include "coarsen/pmis.hpp"

namespace cairn {

Splitting coarsen(const Strength& S, const CoarsenOptions& /*options*/, bool aggressive) {
  const auto stage = S.A.exec().ledger().open(Stage::coarsening);
  return aggressive ? distance_two_set(S) : pmis(S);
}

}  // namespace cairn
