// A prolongator P and a restriction Q' of dense blocks. The cycle applies them from the arrays that setup
// wrote.
#pragma once

#include "linalg/dist/packed_transfer.hpp"
#include "linalg/dist/rectangular.hpp"

namespace cairn {

struct BlockTransfer {
  // Collective. `halo` is that of P's columns, which are also Q's. Without a `left` matrix, Q is P.
  BlockTransfer(Rectangular<float> prolongator, std::optional<BlockMatrix<float>> left,
                std::shared_ptr<const Halo> halo);

  Rectangular<float> P;
  std::optional<BlockMatrix<float>> distinct_Q;
  BlockColumns R;  // Q'. Rows for ghost columns hold this rank's share of other ranks' rows.
  std::shared_ptr<const Halo> node_halo;
  std::shared_ptr<const Halo> scalar_halo;

  const BlockMatrix<float>& Q() const { return distinct_Q ? *distinct_Q : P.local; }
  const Exec& exec() const { return node_halo->exec(); }
};

PackedTransfer pack_transfer(const std::shared_ptr<const BlockTransfer>& transfer);

// P with one index per number, for reports.
Csr scalar_prolongator(const BlockTransfer& transfer);

}  // namespace cairn
