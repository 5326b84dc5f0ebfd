#include "linalg/sparse/ell.hpp"

#include <bit>

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/row_offsets.hpp"

namespace cairn {
namespace {

// A team takes this many rows, and each of its lanes a run of them.
constexpr int rows_in_group = gpu_sizes::warp_lanes;

// Lists the used slots with their columns, in order. With `Counts` it only writes how many each group has.
template <bool Counts>
struct ListSlots {
  EllView P;
  Index rows;
  Span<Offset> starts;
  Span<Index> columns;
  Span<std::uint32_t> positions;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index group) const {
    const int run = rows_in_group >> lowest_set_bit(team.size());
    const Index first = group * rows_in_group + team.lane() * run;
    const auto for_own_slots = [&](const auto& visit) {
      for (const Index i : below(smaller(run, rows - first))) P.for_slots(first + i, visit);
    };
    int count = 0;
    if (Counts || team.size() > 1) for_own_slots([&](const Slot&, Offset) { ++count; });
    if constexpr (Counts) {
      count = team.sum(count);
      if (team.leads()) starts[group + 1] = count;
    } else {
      Offset place = starts[group] + team.sum_before(count);
      for_own_slots([&](const Slot& slot, Offset k) {
        columns[place] = slot.column;
        positions[place++] = static_cast<std::uint32_t>(k);
      });
    }
  }
};

Transpose grouped(const Exec& exec, const Buffer<Index>& sorted, Buffer<std::uint32_t> positions,
                  Index groups) {
  Transpose R{groups, sorted.size(), {exec, Offset{groups} + 1}, std::move(positions)};
  for_each(exec, {R.ptr.size(), R.ptr.bytes()}, FindRowStart{sorted.view(), R.ptr.span()});
  return R;
}

}  // namespace

EllMatrix::EllMatrix(const Exec& exec, Index own_rows, Index all_rows, int most_entries, bool in_fp64)
    : rows(own_rows),
      width_bits(std::countr_zero(static_cast<unsigned>(power_of_two(most_entries, 4, 32)))),
      fp64(in_fp64),
      slots(exec, Offset{all_rows} << width_bits),
      exact(exec, fp64 ? slots.size() : 0) {}

Transpose group_positions(const Exec& exec, Buffer<Index> keys, Index groups) {
  Transpose R = grouped(exec, keys, sort_keys(exec, keys, groups), groups);
  R.entries = download_one(exec, R.ptr.view(), groups);
  return R;
}

Transpose transpose(const Exec& exec, const EllMatrix& P, Index columns) {
  const Offset slots = P.view().start(P.rows);
  require_sortable(slots);
  Work work{ceil_div<Offset>(P.rows, rows_in_group), slots * Offset{sizeof(Slot)}, rows_in_group};
  Buffer<Offset> starts(exec, work.count + 1);
  for_each_row(exec, work, ListSlots<true>{P.view(), P.rows, starts.span()});
  Buffer<Index> keys(exec, counts_to_offsets(exec, starts.span()));
  Buffer<std::uint32_t> positions(exec, keys.size());
  work.bytes += keys.bytes() + positions.bytes();
  for_each_row(exec, work, ListSlots<false>{P.view(), P.rows, starts.span(), keys.span(), positions.span()});
  sort_pairs(exec, keys, positions, columns);
  return grouped(exec, keys, std::move(positions), columns);
}

}  // namespace cairn
