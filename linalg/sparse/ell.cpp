#include "linalg/sparse/ell.hpp"

#include <bit>

#include "linalg/exec/elementwise.hpp"
#include "linalg/exec/launch.hpp"
#include "linalg/exec/primitives.hpp"
#include "linalg/sparse/row_offsets.hpp"

namespace cairn {
namespace {

// Unused slots sort last.
struct ColumnAsKey {
  Span<const Slot> slots;
  Index columns;
  Span<Index> keys;

  CAIRN_HD Index load(Offset k) const { return slots[k].column; }
  CAIRN_HD void operator()(Offset k, Index column) const { keys[k] = column == no_column ? columns : column; }
};

}  // namespace

EllMatrix::EllMatrix(const Exec& exec, Index own_rows, Index all_rows, int most_entries, bool in_fp64)
    : rows(own_rows),
      width_bits(std::countr_zero(static_cast<unsigned>(power_of_two(most_entries, 4, 32)))),
      fp64(in_fp64),
      slots(exec, Offset{all_rows} << width_bits),
      exact(exec, fp64 ? slots.size() : 0) {}

Transpose group_positions(const Exec& exec, Buffer<Index> keys, Index groups) {
  Transpose R{groups, 0, {exec, Offset{groups} + 1}, sort_keys(exec, keys, groups)};
  for_each(exec, {R.ptr.size(), R.ptr.bytes()}, FindRowStart{keys.view(), R.ptr.span()});
  R.entries = download_one(exec, R.ptr.view(), groups);
  return R;
}

Transpose transpose(const Exec& exec, const EllMatrix& P, Index columns) {
  Buffer<Index> keys(exec, P.view().start(P.rows));
  for_each_element(exec, {keys.size(), 3 * keys.bytes()}, ColumnAsKey{P.slots.view(), columns, keys.span()});
  return group_positions(exec, std::move(keys), columns);
}

}  // namespace cairn
