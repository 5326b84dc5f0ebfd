#include "linalg/sparse/ell.hpp"

#include <bit>

#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/row_offsets.hpp"

namespace cairn {
namespace {

constexpr int slots_in_group = 256;  // That a team takes.

// Lists the used slots with their columns, in order. With `Counts` it only writes how many each group has.
template <bool Counts>
struct ListSlots {
  Span<const Slot> slots;
  Span<Offset> starts;
  Span<Index> columns;
  Span<std::uint32_t> positions;

  // Neighbouring lanes take neighbouring slots, four times in a round. Each of the four has a byte of a
  // count, so that one scan over the team serves all.
  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index group) const {
    const Span<const Slot> own = slots.from(Offset{group} * slots_in_group);
    const auto count = static_cast<int>(smaller<Offset>(own.size, slots_in_group));
    Offset place = Counts ? 0 : starts[group];
    for (int first = 0; first < count; first += 4 * team.size()) {
      const auto slot = [&](int u) { return first + u * team.size() + team.lane(); };
      Index found[4];
      int used = 0;
      CAIRN_UNROLL
      for (int u = 0; u < 4; ++u) {
        found[u] = slot(u) < count ? own[slot(u)].column : no_column;
        used |= (found[u] != no_column ? 1 : 0) << 8 * u;
      }
      const int before = Counts ? 0 : team.sum_before(used);
      used = team.sum(used);
      CAIRN_UNROLL
      for (int u = 0; u < 4; ++u) {
        if (!Counts && found[u] != no_column) {
          const Offset k = place + (before >> 8 * u & 0xFF);
          columns[k] = found[u];
          positions[k] = static_cast<std::uint32_t>(group) * slots_in_group + slot(u);
        }
        place += used >> 8 * u & 0xFF;
      }
    }
    if (Counts && team.leads()) starts[group + 1] = place;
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
  const Span<const Slot> slots = P.slots.view().first(P.view().start(P.rows));
  require_sortable(slots.size);
  Work work{ceil_div(slots.size, slots_in_group), slots.bytes(), gpu_sizes::warp_lanes};
  Buffer<Offset> starts(exec, work.count + 1);
  for_each_row(exec, work, ListSlots<true>{slots, starts.span()});
  Buffer<Index> keys(exec, counts_to_offsets(exec, starts.span()));
  Buffer<std::uint32_t> positions(exec, keys.size());
  work.bytes += keys.bytes() + positions.bytes();
  for_each_row(exec, work, ListSlots<false>{slots, starts.span(), keys.span(), positions.span()});
  sort_pairs(exec, keys, positions, columns);
  return grouped(exec, keys, std::move(positions), columns);
}

}  // namespace cairn
