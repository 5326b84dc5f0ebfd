#include "coarsen/coarsen.hpp"

#include "coarsen/cljp.hpp"
#include "coarsen/distance_two.hpp"
#include "coarsen/hmis.hpp"
#include "coarsen/pmis.hpp"
#include "coarsen/ruge_stueben.hpp"
#include "coarsen/second_stage.hpp"

namespace cairn {
namespace {

// The passes take as long as their largest subdomain, so small ones are fast. But where fine points must
// share a coarse one, every border is mended with extra coarse points, which fill the coarse matrices.
constexpr Index rows_for_first_pass = 4096;
constexpr Index rows_for_both_passes = 16384;

Index subdomain_rows(const CoarsenOptions& options) {
  if (options.subdomain_rows > 0) return options.subdomain_rows;
  return options.method == Coarsening::hmis ? rows_for_first_pass : rows_for_both_passes;
}

Splitting split(const Strength& S, const CoarsenOptions& options) {
  switch (options.method) {
    case Coarsening::hmis:
      return hmis(S, subdomain_rows(options));
    case Coarsening::falgout:
      return cljp(S, ruge_stueben_interior(S, Passes::both, subdomain_rows(options)));
    case Coarsening::cljp:
      return cljp(S, zeros<State>(S.A.exec(), S.A.columns().size()));
    case Coarsening::ruge_stueben:
      return ruge_stueben(S, subdomain_rows(options));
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
