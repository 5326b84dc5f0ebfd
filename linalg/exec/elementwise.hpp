// Passes over arrays that do very little with each element.
#pragma once

#include "linalg/exec/launch.hpp"

namespace cairn {

template <class Kernel>
struct TwoElements {
  using Sum = SumOf<Kernel>;
  Kernel kernel;
  Offset half;
  Offset count;

  CAIRN_HD void operator()(Offset i, Sum& sum) const {
    const Offset j = i + half;
    const auto first = kernel.load(i);
    const auto second = kernel.load(j < count ? j : i);
    call(kernel, sum, i, first);
    if (j < count) call(kernel, sum, j, second);
  }
};

// kernel(i, kernel.load(i)) for each i. One element a thread would keep too few loads in flight to use
// a GPU's bandwidth, so each takes two.
template <class Kernel>
SumOf<Kernel> for_each_element(const Exec& exec, const Work& work, const Kernel& kernel) {
  const Offset half = ceil_div(work.count, 2);
  const Offset aligned = smaller(ceil_div(half, 32) * 32, work.count);
  return for_each(exec, {aligned, work.bytes}, TwoElements<Kernel>{kernel, aligned, work.count});
}

template <class Kernel>
struct EightElements {
  using Sum = SumOf<Kernel>;
  Kernel kernel;
  Offset count;

  CAIRN_HD void operator()(Offset n, Sum& sum) const {
    if (8 * n + 8 > count) {
      for (const Offset i : Range<Offset>{8 * n, count}) kernel(i, sum);
      return;
    }
    CAIRN_UNROLL
    for (int u = 0; u < 8; ++u) kernel(8 * n + u, sum);
  }
};

// The same for a reducing kernel(i, sum) that only reads a byte or two. Each thread takes eight in a row.
template <class Kernel>
SumOf<Kernel> for_each_byte(const Exec& exec, const Work& work, const Kernel& kernel) {
  return for_each(exec, {ceil_div(work.count, 8), work.bytes}, EightElements<Kernel>{kernel, work.count});
}

// for_each_row for a kernel that does so little with a short row that its team's strides and shuffles count.
// It is compiled once more for teams of one lane.
template <class Kernel>
SumOf<Kernel> for_each_light_row(const Exec& exec, const Work& work, const Kernel& kernel) {
  const bool alone = work.lanes == 1 && exec.longest_row <= gpu_sizes::long_row;
  return alone ? for_each_row<true>(exec, work, kernel) : for_each_row(exec, work, kernel);
}

template <class From, class To>
struct Cast {
  Span<const From> from;
  Span<To> to;

  CAIRN_HD From load(Offset i) const { return from[i]; }
  CAIRN_HD void operator()(Offset i, From value) const { to[i] = static_cast<To>(value); }
};

template <class To, class From>
Buffer<To> converted(const Exec& exec, const Buffer<From>& from) {
  Buffer<To> to(exec, from.size());
  for_each_element(exec, {from.size(), from.bytes() + to.bytes()}, Cast<From, To>{from.view(), to.span()});
  return to;
}

template <class T>
struct CountFrom {
  T first;
  Span<T> out;

  CAIRN_HD T load(Offset i) const { return static_cast<T>(first + i); }
  CAIRN_HD void operator()(Offset i, T value) const { out[i] = value; }
};

// first, first + 1, ...
template <class T>
Buffer<T> counting_from(const Exec& exec, T first, Offset count) {
  Buffer<T> numbers(exec, count);
  for_each_element(exec, {count, numbers.bytes()}, CountFrom<T>{first, numbers.span()});
  return numbers;
}

}  // namespace cairn
