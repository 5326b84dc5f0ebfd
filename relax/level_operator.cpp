#include "relax/level_operator.hpp"

#include "relax/block_smoother.hpp"

namespace cairn {

DistOperator level_operator(const DistMatrix& A, const OperatorOptions& options, const LevelHints& hints) {
  if (hints.nodes) return pack_nodes(A, *hints.nodes, options);
  return {make_operator(A.exec(), A.share_local(), A.rows(), options), A.share_halo()};
}

}  // namespace cairn
