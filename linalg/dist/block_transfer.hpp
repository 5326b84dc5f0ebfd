// A prolongator of dense blocks and its transpose. The cycle applies both from the one array that setup
// wrote.
#pragma once

#include "linalg/dist/packed_transfer.hpp"
#include "linalg/dist/rectangular.hpp"

namespace cairn {

struct BlockTransfer {
  // Collective. `halo` is that of P's columns.
  BlockTransfer(Rectangular<float> prolongator, std::shared_ptr<const Halo> halo);

  Rectangular<float> P;
  BlockColumns R;  // Rows for ghost columns hold this rank's share of other ranks' rows.
  std::shared_ptr<const Halo> node_halo;
  std::shared_ptr<const Halo> scalar_halo;

  const Exec& exec() const { return node_halo->exec(); }
};

PackedTransfer pack_transfer(const std::shared_ptr<const BlockTransfer>& transfer);

// P with one index per number, for reports.
Csr scalar_prolongator(const BlockTransfer& transfer);

}  // namespace cairn
