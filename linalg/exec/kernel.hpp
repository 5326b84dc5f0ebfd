// What a kernel looks like to the launchers.
//
// A kernel is a named functor, called as (i), (team, i) or (team, i, scratch). One that has a member
// type `Sum` reduces: it takes a `Sum&` last, and the launch returns the total. A Sum is built as its
// own identity and has `merge`. Totals have the same bits from run to run.
//
// A GPU gives each team of a reducing kernel many rows. One that sums Totals and has a member type
// `Streams` gets a team for each row instead, which costs more merges but keeps more loads in flight.
// A static `most_registers` limits the registers of a kernel with a team. A kernel that waits for another
// process has a member type `Polls`, and the kernels after it do not start early.
//
// A kernel whose team goes through a row of a matrix may say how long that is, as `entries_of(i)`. A GPU then
// gives each very long row to a whole block.
#pragma once

#include <cmath>
#include <functional>

#include "linalg/exec/cuda/sizes.hpp"
#include "linalg/exec/team.hpp"

namespace cairn {

// `bytes` is what the kernel must read and write, for the ledger.
struct Work {
  Offset count;
  Offset bytes;
  int lanes = 1;  // A team's size on a GPU: a power of two, above 32 only with scratch memory.
  // Where a reducing launch leaves its total, in memory that kernels can use. It then does not wait for it.
  // Such a Sum must be all zero bytes at first.
  void* landing = nullptr;
  // A reducing launch drops its total and marks the queue, which saves the launch that Exec::mark takes.
  bool marks = false;
  // No team has a long row, whatever the caller's matrix has.
  bool short_rows = false;
};

// The power of two at or above `count`, within limits that are powers of two.
inline int power_of_two(double count, int least = 1, int most = gpu_sizes::warp_lanes) {
  while (least < most && least < count) least *= 2;
  return least;
}

// The lanes per row with which this many rows keep a GPU busy.
inline double lanes_to_fill(Offset rows) { return gpu_sizes::busy_threads / static_cast<double>(rows); }

// Lanes for rows of a mean length: few while there are enough rows to fill a GPU, more below that.
inline int lanes_for(Offset rows, Offset entries) {
  const double length = static_cast<double>(entries) / static_cast<double>(larger<Offset>(rows, 1));
  return power_of_two(larger(length / 8, smaller(length / 2, lanes_to_fill(rows + 1))));
}

// The same where a few rows may hold most of the entries: rows too few to fill a GPU get more lanes anyway.
inline int lanes_for_uneven(Offset rows, Offset entries) {
  return larger(lanes_for(rows, entries), power_of_two(lanes_to_fill(rows + 1), 1, 8));
}

// The same work with so many lanes that a row of `longest` entries takes about as long as all the others.
inline Work with_lanes_for(Offset longest, Work work) {
  if (work.short_rows) return work;
  const double ratio = static_cast<double>(longest) / static_cast<double>(work.count);
  work.lanes = power_of_two(std::sqrt(gpu_sizes::lanes_per_entry_wait * ratio), work.lanes);
  return work;
}

struct NoSum {
  CAIRN_HD void merge(const NoSum& /*other*/) {}
};

template <class T, int N>
struct Totals {
  T value[N] = {};
  CAIRN_HD T& operator[](int k) { return value[k]; }
  CAIRN_HD T operator[](int k) const { return value[k]; }
  CAIRN_HD void merge(const Totals& other) {
    CAIRN_UNROLL
    for (int k = 0; k < N; ++k) value[k] += other.value[k];
  }
};

// Of values that are not negative.
template <class T>
struct Maximum {
  T value = 0;
  CAIRN_HD void merge(const Maximum& other) { value = larger(value, other.value); }
};

template <class Kernel, class = void>
struct SumType {
  using type = NoSum;
};
template <class Kernel>
struct SumType<Kernel, std::void_t<typename Kernel::Sum>> {
  using type = typename Kernel::Sum;
};
template <class Kernel>
using SumOf = typename SumType<Kernel>::type;

template <class Kernel>
inline constexpr bool reduces = !std::is_same_v<SumOf<Kernel>, NoSum>;

template <class Kernel>
concept Streaming = reduces<Kernel> && requires {
  typename Kernel::Streams;
};

template <class Kernel>
concept KnowsRowLengths = requires(const Kernel& kernel) {
  kernel.entries_of(0);
};

// Calls a kernel, with `sum` only if it takes one.
template <class Kernel, class... Arguments>
CAIRN_HD void call(const Kernel& kernel, SumOf<Kernel>& sum, const Arguments&... arguments) {
  if constexpr (std::is_invocable_v<const Kernel&, const Arguments&..., SumOf<Kernel>&>) {
    kernel(arguments..., sum);
  } else {
    kernel(arguments...);
  }
}

}  // namespace cairn
