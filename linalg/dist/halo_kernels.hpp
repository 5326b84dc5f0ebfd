// Kernels whose results leave the device, each in a single launch.
#pragma once

#include <algorithm>

#include "linalg/dist/halo.hpp"
#include "linalg/exec/launch.hpp"

namespace cairn {

// Runs `fill`, which writes the shipment's outbox, and sends that.
template <class Kernel>
void fill_and_send(const Halo& halo, Shipment shipment, const Work& work, const Kernel& fill) {
  if (shipment.empty()) return;
  const auto stage = halo.exec().ledger().open(Stage::halo);
  shipment.marked = !halo.transport().recordable(shipment);
  if (shipment.marked) {
    for_each_and_mark(halo.exec(), work, fill);
  } else {
    for_each(halo.exec(), work, fill);
  }
  halo.transport().send(shipment);
}

template <class Function>
struct ReplaceNumber {
  Function function;
  Span<Offset> numbers;

  CAIRN_HD void operator()(Offset n) const { numbers[n] = function(numbers[n]); }
};

// function(number) for a few of the host's numbers, where the function reads the halo's memory space.
template <class Function>
std::vector<Offset> look_up(const Halo& halo, const std::vector<Offset>& numbers, const Function& function) {
  const Span<Offset> pad = halo.transport().notepad(halo.exec(), std::ssize(numbers));
  std::ranges::copy(numbers, pad.data);
  for_each_and_mark(halo.exec(), {pad.size, 2 * pad.bytes()}, ReplaceNumber<Function>{function, pad});
  halo.exec().wait_for_mark();
  return {pad.data, pad.data + pad.size};
}

}  // namespace cairn
