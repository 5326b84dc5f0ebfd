#include "coarsen/coarsen.hpp"

#include "coarsen/cljp.hpp"
#include "coarsen/distance_two.hpp"
#include "coarsen/hmis.hpp"
#include "coarsen/pmis.hpp"
#include "coarsen/ruge_stueben.hpp"
#include "coarsen/second_stage.hpp"

namespace cairn {
namespace {

Splitting split(const Strength& S, const CoarsenOptions& options) {
  switch (options.method) {
    case Coarsening::hmis:
      return hmis(S, options.subdomain_rows);
    case Coarsening::falgout:
      return cljp(S, ruge_stueben_interior(S, Passes::both, options.subdomain_rows));
    case Coarsening::cljp:
      return cljp(S, zeros<State>(S.A.exec(), S.A.columns().size()));
    case Coarsening::ruge_stueben:
      return ruge_stueben(S, options.subdomain_rows);
    case Coarsening::pmis:
      break;
  }
  return pmis(S, options.shared_rounds);
}

}  // namespace

Splitting coarsen(const Strength& S, const CoarsenOptions& options, bool aggressive) {
  const auto stage = S.A.exec().ledger().open(Stage::coarsening);
  if (!aggressive) return split(S, options);
  if (options.aggression == Aggression::distance_two) return distance_two_set(S, options.shared_rounds);
  const Splitting first = split(S, options);
  return thin_out(S, first, split(coarse_point_graph(S, first), options));
}

}  // namespace cairn
