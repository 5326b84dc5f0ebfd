#include "coarsen/aggregates.hpp"

#include "coarsen/distance_two.hpp"
#include "linalg/dist/records.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {
namespace {

struct NumberRoot {
  Span<const Index> roots;
  Global first;
  Span<Global> of_node;

  CAIRN_HD void operator()(Index n) const { of_node[roots[n]] = first + n; }
};

struct Join {
  GraphView S;
  Span<const Global> before;
  Span<Global> after;

  CAIRN_HD void operator()(Index i) const {
    after[i] = before[i] != no_aggregate ? before[i] : Ties(S, i, before).take_strongest();
  }
};

}  // namespace

Aggregates aggregate(const Strength& S) {
  const Exec& exec = S.A.exec();
  const auto stage = exec.ledger().open(Stage::coarsening);
  const auto [kinds, roots, partition] = distance_two_set(S);
  Buffer<Global> of_node(exec, S.A.columns().size());
  Buffer<Global> next(exec, of_node.size());
  exec.set_bytes(of_node.data(), 0xFF, of_node.bytes());
  for_each(exec, {roots.size(), 3 * roots.bytes()},
           NumberRoot{roots.view(), partition.first(), of_node.span()});
  for (int distance = 0;; ++distance) {
    update_records(S.A.halo(), S.A.partition(), of_node.span(), 1);
    if (distance == 2) return {std::move(of_node), partition};
    for_each(exec, S.pass(8, 16), Join{S.view(), of_node.view(), next.span()});
    std::swap(of_node, next);
  }
}

}  // namespace cairn
