#include "relax/level_operator.hpp"

#include "linalg/sparse/exact_blocks.hpp"
#include "relax/block_smoother.hpp"

namespace cairn {

DistOperator level_operator(const DistMatrix& A, const OperatorOptions& options, const LevelHints& hints) {
  if (hints.nodes) return pack_nodes(A, *hints.nodes, options);
  return {make_operator(A.exec(), A.share_local(), A.rows(), options), A.share_halo()};
}

DistOperator exact_operator(const DistMatrix& A, double scale, int block_size) {
  const auto stage = A.exec().ledger().open(Stage::packing);
  const bool has_blocks = block_size > 1 && block_size <= largest_block;
  if (std::optional<Csr> pattern = has_blocks ? whole_blocks(A, block_size) : std::nullopt)
    return {exact_blocks(A.exec(), A.share_local(), std::move(*pattern), block_size, scale), A.share_halo()};
  return {make_operator(A.exec(), A.share_local(), A.rows(), {Format::csr, scale}), A.share_halo()};
}

}  // namespace cairn
