#include "coarsen/hmis.hpp"

#include "coarsen/pmis.hpp"
#include "coarsen/ruge_stueben.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct KeepChosen {
  Span<const State> given;
  Span<State> states;

  CAIRN_HD void operator()(Index i) const { states[i] = larger(states[i], given[i]); }
};

}  // namespace

Splitting hmis(const Strength& S, Index subdomain_rows) {
  const Buffer<State> given = ruge_stueben_interior(S, Passes::first, subdomain_rows);
  Buffer<State> states = pmis_priorities(S);
  for_each(S.A.exec(), {S.A.rows(), 3 * states.bytes()}, KeepChosen{given.view(), states.span()});
  pmis_rounds(S, states.span());
  return make_splitting(S, states.view());
}

}  // namespace cairn
