// The Transfer for a P of fixed width whose transpose is R.
#pragma once

#include "amg/methods/method.hpp"

namespace cairn {

std::unique_ptr<Transfer> make_transfer(SlotTransfer matrices);

}  // namespace cairn
