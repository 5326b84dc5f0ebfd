// Kernels whose results leave the device, each in a single launch.
#pragma once

#include <algorithm>

#include "linalg/dist/halo.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/sparse/batch.hpp"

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

template <class T, class Epilogue>
struct MergeShares {
  GroupsView sharers;
  Span<const T> shares;
  Span<const T> own;
  Merge merge;
  Epilogue epilogue;

  CAIRN_HD void operator()(Index first) const {
    if (!sharers.starts_group(first)) return;
    const Index i = sharers.keys[first];
    const auto loaded = epilogue.load(i);
    T value = own[i];
    sharers.for_members(first, [&](Index k) {
      if constexpr (is_batch<T>) {
        value += shares[k];
      } else {
        value = merge == Merge::sum ? static_cast<T>(value + shares[k]) : larger(value, shares[k]);
      }
    });
    epilogue(i, loaded, value);
  }
};

// Merges the shares that were sent with the values in `own`, and hands the result for each shared point to an
// epilogue like that of a product.
template <class T, class Epilogue>
void merge_shares(const Halo& halo, Span<const T> own, Merge merge, const Epilogue& epilogue) {
  if (halo.neighbours() == 0) return;
  const Span<const T> arrived = halo.receive<T>(halo.shipment(Toward::owners, sizeof(T)));
  const auto stage = halo.exec().ledger().open(Stage::halo);
  for_each(halo.exec(), {arrived.size, 4 * arrived.bytes()},
           MergeShares<T, Epilogue>{halo.sharers(), arrived, own, merge, epilogue});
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
