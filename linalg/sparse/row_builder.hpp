// Builds a CSR matrix whose rows are summed in hash tables.
//
// A source is called as (team, row, inner table, result table). It fills the second, with the first as
// its own to use and to close, and returns the value of one fixed-point step. Without `has_values` only the
// pattern is kept.
#pragma once

#include <algorithm>

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/csr.hpp"
#include "linalg/sparse/overflow.hpp"
#include "linalg/sparse/serial_table.hpp"

namespace cairn {

// Longer rows are sorted in their table, and shorter ones as they are put in order.
inline constexpr Index longest_ranked = 256;

// Entries of a row's intermediate table and of its result.
struct Capacity {
  Index inner;
  Index result;

  Offset bytes(const Exec& exec) const { return table_bytes(exec, inner) + table_bytes(exec, result); }
};

// Rows in the order in which they finish. The tally goes on counting when the arrays are full.
struct Heap {
  Span<Offset> start;
  Span<Offset> length;
  Span<Index> col;
  Span<double> val;
};

// Whether rows go into the heap, or a sample of them is only measured, into `counts`.
enum class RowTask { build, measure };

template <class Source>
struct BuildRow {
  static constexpr int most_registers = 48;
  RowTask task;
  Source source;
  Capacity capacity;
  PendingRows pending;
  Heap heap;
  Span<Capacity> counts;
  Index rows;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Offset i, std::byte* scratch) const {
    const Index row = task == RowTask::build ? pending.row(i) : static_cast<Index>(scramble(i) % rows);
    TableOf<Team> inner(team, scratch, capacity.inner);
    TableOf<Team> result(team, scratch + TableOf<Team>::bytes_for(capacity.inner), capacity.result);
    const double step = source(team, row, inner, result);
    result.close(team);
    if (task == RowTask::measure) {
      if (team.leads())
        counts[i] = {smaller(inner.count(), capacity.inner), smaller(result.count(), capacity.result)};
      return;
    }
    if (inner.overflowed() || result.overflowed()) return pending.fail(team, row);

    const Index length = result.count();
    Offset start = 0;
    if (team.leads()) start = atomic_add(pending.tally->entries, length);
    if (length > longest_ranked) result.sort(team);
    start = team.max(start);
    if (team.leads()) {
      heap.start[row] = start;
      heap.length[row] = length;
    }
    if (start + length > heap.col.size) return;
    CAIRN_NO_UNROLL
    for (const Index e : team.share(below(length))) {
      heap.col[start + e] = result.column(e);
      if (Source::has_values) heap.val[start + e] = static_cast<double>(result.value(e)) * step;
    }
  }
};

struct PutInOrder {
  static constexpr int together = on_gpu ? loads_in_flight : 8;  // On a CPU they fill vector registers.
  Heap heap;
  Span<const Offset> ptr;
  Span<Index> col;
  Span<double> val;

  CAIRN_HD Offset entries_of(Index i) const { return ptr[i + 1] - ptr[i]; }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index i) const {
    const Offset first = ptr[i];
    const auto length = static_cast<Index>(ptr[i + 1] - first);
    const Span<const Index> columns = heap.col.from(heap.start[i]);
    // A lane ranks several entries in each pass over the row.
    for (Index e = team.lane(); e < length; e += together * team.size()) {
      Index mine[together];
      Index ranks[together];
      CAIRN_UNROLL
      for (int u = 0; u < together; ++u) {
        mine[u] = columns[smaller(e + u * team.size(), length - 1)];
        ranks[u] = length <= longest_ranked ? 0 : e + u * team.size();
      }
      for (const Index other : below(length <= longest_ranked ? length : 0)) {
        const Index column = columns[other];
        CAIRN_UNROLL
        for (int u = 0; u < together; ++u) ranks[u] += column < mine[u] ? 1 : 0;
      }
      CAIRN_UNROLL
      for (int u = 0; u < together; ++u) {
        if (e + u * team.size() >= length) break;
        col[first + ranks[u]] = mine[u];
        if (!val.empty()) val[first + ranks[u]] = heap.val[heap.start[i] + e + u * team.size()];
      }
    }
  }
};

struct Estimate {
  Capacity capacity;
  Offset entries;
};

// Tables that nearly every row fits, and room for the result, from a sample of the rows.
template <class Source>
Estimate estimate(const Exec& exec, const Source& source, Index rows, Capacity most) {
  constexpr int samples = 96;
  const Capacity roomy{smaller(most.inner, 4000), smaller(most.result, 1000)};
  Buffer<Capacity> counts(exec, samples);
  for_each_row(exec, {samples, 0, 256}, roomy.bytes(exec),
               BuildRow<Source>{RowTask::measure, source, roomy, {}, {}, counts.span(), rows});
  const std::vector<Capacity> sample = download(counts);
  const auto ample = [&](Index Capacity::*table) {
    std::vector<Index> sizes(samples);
    for (const int n : below(samples)) sizes[n] = sample[n].*table;
    std::sort(sizes.begin(), sizes.end());
    return sizes[samples - 2] + sizes[samples - 2] / 4 + 4;
  };
  double mean = 0;
  for (const Capacity& row : sample) mean += row.result / double{samples};
  return {{ample(&Capacity::inner), ample(&Capacity::result)},
          static_cast<Offset>(1.15 * mean * rows) + 100000};
}

// Each row is formed once. Only if the estimate of the result's size was too low is all done again.
template <class Source>
Csr build_rows(const Exec& exec, const Source& source, Index rows, Capacity most, Offset bytes_read,
               Index first_capacity) {
  Csr C{rows, most.result, {exec, Offset{rows} + 1}, {exec, 0}, {exec, 0}};
  if (rows == 0) {
    set_zero(exec, C.ptr.span());
    return C;
  }
  most = {larger(most.inner, 1), larger(most.result, 1)};
  auto [first, room] = first_capacity > 0 ? Estimate{{first_capacity, first_capacity}, first_capacity}
                                          : estimate(exec, source, rows, most);
  for (Buffer<Offset> start(exec, rows);;) {
    Buffer<Index> col(exec, room);
    Buffer<double> val(exec, Source::has_values ? room : 0);
    const Heap heap{start.span(), C.ptr.span().from(1), col.span(), val.span()};
    const Offset entries = until_none_overflow(exec, rows, [&, first = first](const PendingRows& pending) {
      const Capacity capacity{pending.capacity(first.inner, most.inner),
                              pending.capacity(first.result, most.result)};
      const int lanes = power_of_two(
          larger((capacity.inner + 1.5 * capacity.result) / 8, lanes_to_fill(pending.count)), 4, 256);
      for_each_row(exec, {pending.count, bytes_read * pending.count / rows, lanes}, capacity.bytes(exec),
                   BuildRow<Source>{RowTask::build, source, capacity, pending, heap, {}, rows});
    });
    if (entries > room) {
      room = entries;
      continue;
    }
    add_up_counts(exec, C.ptr.span());
    C.col = {exec, entries};
    C.val = {exec, Source::has_values ? entries : 0};
    const int lanes =
        power_of_two(larger(0.3 * static_cast<double>(entries) / rows, 4 * lanes_to_fill(rows)));
    for_each_row(exec, {rows, 36 * entries, lanes},
                 PutInOrder{heap, C.ptr.view(), C.col.span(), C.val.span()});
    return C;
  }
}

}  // namespace cairn
