// The prolongation and the restriction between two levels, in the form in which the cycle applies them.
#pragma once

#include "linalg/dist/dist_operator.hpp"

namespace cairn {

struct PackedTransfer {
  DistOperator P;  // Its halo is over the coarse points.
  // R reads this rank's fine points, and has a row for each column of P. The rows for P's ghosts give this
  // rank's share of other ranks' values. R need not be P transposed.
  Operator R;
  // On every rank P has rows for the fine level's ghosts too. A correction then keeps those current, which
  // saves an exchange.
  bool corrects_ghosts = false;
};

}  // namespace cairn
