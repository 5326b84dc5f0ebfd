#include "coarsen/coarsen.hpp"

#include "coarsen/cljp.hpp"
#include "coarsen/distance_two.hpp"
#include "coarsen/hmis.hpp"
#include "coarsen/pmis.hpp"
#include "coarsen/ruge_stueben.hpp"
#include "coarsen/second_stage.hpp"

namespace cairn {
namespace {

Splitting split(const Strength& S, Coarsening method) {
  switch (method) {
    case Coarsening::hmis:
      return hmis(S);
    case Coarsening::falgout:
      return cljp(S, ruge_stueben_interior(S, Passes::both));
    case Coarsening::cljp:
      return cljp(S, zeros<State>(S.A.exec(), S.A.columns().size()));
    case Coarsening::ruge_stueben:
      return ruge_stueben(S);
    case Coarsening::pmis:
      break;
  }
  return pmis(S);
}

}  // namespace

Splitting coarsen(const Strength& S, const CoarsenOptions& options, bool aggressive) {
  const auto stage = S.A.exec().ledger().open(Stage::coarsening);
  if (!aggressive) return split(S, options.method);
  if (options.aggression == Aggression::distance_two) return distance_two_set(S);
  const Splitting first = split(S, options.method);
  return thin_out(S, first, split(coarse_point_graph(S, first), options.method));
}

}  // namespace cairn
