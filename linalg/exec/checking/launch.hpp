// The checking side of launch.hpp.
#pragma once

#include <array>
#include <vector>

#include "linalg/exec/checking/device.hpp"
#include "linalg/exec/kernel.hpp"

namespace cairn::checking {

struct CheckingTeam : TeamBase<CheckingTeam> {
  int index;

  CAIRN_HD int lane() const { return index; }
  CAIRN_HD static int size() { return lanes; }
  CAIRN_HD void sync() const { CAIRN_ON_HOST(barrier();) }
  template <class T, class Op>
  CAIRN_HD T combine(T value, [[maybe_unused]] Op op) const {
    CAIRN_ON_HOST({
      static T offered[lanes];
      offered[index] = value;
      sync();
      value = offered[0];
      for (int lane = 1; lane < size(); ++lane) value = op(value, offered[lane]);
      sync();
    })
    return value;
  }
  CAIRN_HD int sum_before(int value) const {
    int before = 0;
    for (int lane = 1; lane < size(); ++lane) {
      const int total = sum(index < lane ? value : 0);
      if (index == lane) before = total;
    }
    return before;
  }
};

template <bool OneLane, class Kernel>
SumOf<Kernel> run_rows(Offset count, const Kernel& kernel) {
  std::vector<SumOf<Kernel>> sums(count);
  run_shuffled(count, [&](Offset i) {
    if constexpr (OneLane) {
      call(kernel, sums[i], SerialTeam{}, i);
    } else {
      std::array<SumOf<Kernel>, lanes> of_lane;
      run_team([&](int lane) { call(kernel, of_lane[lane], CheckingTeam{{}, lane}, i); });
      for (const auto& sum : of_lane) sums[i].merge(sum);
    }
  });
  SumOf<Kernel> total;
  for (const auto& sum : sums) total.merge(sum);
  return total;
}

template <bool OneLane, class Kernel>
SumOf<Kernel> launch_rows(const Exec& exec, const Work& work, const Kernel& kernel) {
  SumOf<Kernel> total;
  const bool waits = reduces<Kernel> && work.landing == nullptr && !work.marks;
  auto* landing = waits ? &total : static_cast<SumOf<Kernel>*>(work.landing);
  enqueue(exec, [kernel, landing, count = work.count] {
    const SumOf<Kernel> sum = run_rows<OneLane>(count, kernel);
    if (landing != nullptr) *landing = sum;
  });
  if (waits) exec.wait();
  if (work.marks) exec.mark();
  return total;
}

template <class Kernel>
void launch_with_scratch(const Exec& exec, Offset count, Offset scratch_bytes, const Kernel& kernel) {
  enqueue(exec, [=] {
    run_shuffled(count, [&](Offset i) {
      std::vector<std::byte> scratch(scratch_bytes, std::byte{0x7F});
      run_team([&](int lane) { kernel(CheckingTeam{{}, lane}, i, scratch.data()); });
    });
  });
}

}  // namespace cairn::checking
